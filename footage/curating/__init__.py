"""From a raw tutorial video to a clean process. It needs OpenCV, which the extra `curation` installs."""
