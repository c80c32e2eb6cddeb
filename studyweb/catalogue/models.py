"""The site's copy of a dataset folder. Fields that hold a file hold its name in `studyweb.storage`."""

from django.db import models


class Dataset(models.Model):
    name = models.TextField(unique=True)
    protocol = models.JSONField()  # a whole metrics.Protocol
    notes = models.JSONField(default=list)
    scores = models.CharField(max_length=100, blank=True)  # a file of metrics.Scores
    # Counts the changes that could move a score, so that old scores are never shown as current.
    revision = models.PositiveIntegerField(default=0)
    scored_revision = models.PositiveIntegerField(default=0)

    @property
    def out_of_date(self) -> bool:
        return self.revision != self.scored_revision

    def mark_changed(self) -> None:
        Dataset.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


class Painting(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="paintings")
    name = models.TextField()  # its id in the dataset folder
    image = models.CharField(max_length=100, blank=True)  # blank: the last frame of its truth
    still = models.CharField(max_length=100)  # a JPEG for pages
    medium = models.TextField(blank=True)
    title = models.TextField(blank=True)
    credit = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_painting_a_name")]


class Method(models.Model):
    """The truth is a method too, under its own name."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="methods")
    name = models.TextField()
    settings = models.JSONField(default=dict)  # a footage.MethodSettings
    folder = models.TextField(blank=True)  # where its method.toml was, from which a generator's paths start

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_method_a_name")]

    @property
    def generated(self) -> bool:
        return bool(self.settings.get("generator"))


class Process(models.Model):
    method = models.ForeignKey(Method, models.CASCADE, related_name="processes")
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="processes")
    file = models.CharField(max_length=100)
    # How this file is read. They come with it, since a later import may change its method's settings.
    reversed = models.BooleanField(default=False)
    fit = models.CharField(max_length=10, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["method", "painting"], name="one_process_a_painting")]


class Upload(models.Model):
    """Files on their way into a dataset. They are kept while they have problems, so that settings can mend them."""

    name = models.TextField()  # of the dataset
    protocol = models.CharField(max_length=100, blank=True)  # blank: they are added to a dataset that exists
    file = models.CharField(max_length=100)  # a zip of all that was sent; blank once it is imported
    loose = models.TextField(blank=True)  # the method of the videos that are in no folder
    reading = models.JSONField(default=dict)  # by method, `reversed` and `fit`
    skipped = models.JSONField(default=list)  # the files to import without
    notes = models.JSONField(default=list)
    problems = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)
