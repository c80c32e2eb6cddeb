"""The kinds of job. A handler takes its arguments and `progress`, and is safe to run twice."""

# What a page needs. They are routine, so they are listed only when they fail.
SNAPSHOTS = {
    "report": "studyweb.studies.snapshot.take_report",
    "scores": "studyweb.catalogue.snapshots.take_scores",
    "viewer": "studyweb.catalogue.snapshots.take_viewer",
    "figure": "studyweb.catalogue.snapshots.take_figure",
}
HANDLERS = {
    "import": "studyweb.catalogue.uploads.import_upload",
    "plan": "studyweb.catalogue.work.plan",
    "generate": "studyweb.catalogue.work.generate",
    "measure": "studyweb.catalogue.work.measure",
    "summarize": "studyweb.catalogue.work.summarize",
    "prepare": "studyweb.studies.opening.prepare",
    "render": "studyweb.studies.rendering.render",
    "errand": "studyweb.errands.as_job",
    **SNAPSHOTS,
}
# On their queue these go first, in this order: a researcher is watching, and then participants are waiting.
URGENT = ((*SNAPSHOTS, "import", "plan", "prepare"), ("render",))
