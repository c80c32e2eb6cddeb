"""All of these need a login."""

from django.urls import include, path, re_path

from studyweb.dashboard import (
    accounts,
    builder,
    datasets,
    jobs,
    live,
    overview,
    participants,
    reports,
    scores,
    uploading,
)

dataset = [
    path("", datasets.gallery, name="dataset"),
    path("processes/", datasets.processes, name="processes"),
    path("upload/", uploading.upload, name="add-files"),
    path("methods/", datasets.add_method, name="add-method"),
    path("fill/", datasets.fill, name="fill"),
    path("delete/", datasets.delete_dataset, name="delete-dataset"),
    path("scores/", scores.scores, name="scores"),
    path("scores/paintings/", scores.behind, name="behind"),
    path("scores.zip", scores.download_scores, name="download-scores"),
    path("viewer/", scores.viewer, name="viewer"),
    path("figure/", scores.figure, name="figure"),
    *(path(f"figure.{end}", scores.figure, {"suffix": end}, f"figure-{end}") for end in ("pdf", "png", "preview")),
]
study = [
    path("", live.study, name="study"),
    path("edit/", builder.build, name="edit-study"),
    path("design/", live.design, name="study-design"),
    path("study.toml", builder.download_file, name="study-file"),
    *(
        path(f"{verb}/", live.control, {"verb": verb}, f"{verb}-study")
        for verb in ("open", "prepare", "pause", "resume", "cap")
    ),
    path("close/", live.close, name="close-study"),
    path("delete/", live.delete, name="delete-study"),
    path("participants/", participants.participants, name="participants"),
    path("participants/<slug:code>/", participants.participant, name="participant"),
    path("participants/<slug:code>/decide/", participants.decide, name="decide"),
    path("recruiting/", participants.recruiting, name="recruiting"),
    path("invite/", participants.invite, name="invite-participants"),
    path("prolific/", participants.import_prolific, name="import-prolific"),
    path("identities.csv", participants.identities, name="identities"),
    path("report/", reports.report, name="report"),
    path("share/", reports.share, name="share"),
    path("export.zip", reports.download_study, name="download-study"),
]
urlpatterns = [
    path("", overview.overview, name="overview"),
    re_path(r"^files/(?P<name>[0-9a-f]{2}/[0-9a-f]{64}\.(?:jpg|mp4))$", overview.stored, name="file"),
    path("upload/", uploading.upload, name="upload"),
    path("uploads/<int:pk>/", uploading.result, name="upload-result"),
    path("uploads/<int:pk>/again/", uploading.check_again, name="upload-again"),
    path("uploads/<int:pk>/discard/", uploading.discard, name="upload-discard"),
    path("datasets/<int:pk>/", include(dataset)),
    path("methods/<int:pk>/", datasets.method, name="method"),
    path("methods/<int:pk>/delete/", datasets.delete_part, {"kind": "method"}, "delete-method"),
    path("paintings/<int:pk>/delete/", datasets.delete_part, {"kind": "painting"}, "delete-painting"),
    path("processes/<int:pk>/", datasets.source, name="source"),
    path("new-study/", builder.choose, name="new-study"),
    path("new-study/build/", builder.build, name="build"),
    path("studies/<slug:slug>/", include(study)),
    path("jobs/", jobs.jobs, name="jobs"),
    path("jobs/strip/", jobs.strip, name="jobs-strip"),
    path("jobs/cancel/", jobs.cancel, name="cancel"),
    path("jobs/retry/", jobs.retry, name="retry"),
    path("jobs/dismiss/", jobs.dismiss, name="dismiss"),
    path("jobs/<int:pk>/", jobs.job, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel"),
    path("jobs/<int:pk>/retry/", jobs.retry, name="retry"),
    path("account/", accounts.account, name="account"),
    path("lab/", accounts.lab, name="lab"),
    path("lab/invite/", accounts.invite, name="invite"),
    path("lab/invitations/<int:pk>/revoke/", accounts.revoke, name="revoke"),
    path("lab/accounts/<int:pk>/remove/", accounts.remove, name="remove"),
]
