from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce


def count_answered(apps: Any, editor: Any) -> None:
    trials = apps.get_model("studies", "Trial").objects.filter(cell__isnull=False, answers__isnull=False)
    counts = trials.filter(participant=OuterRef("pk")).values("participant").annotate(count=Count("pk"))
    people = apps.get_model("studies", "Participant").objects.using(editor.connection.alias)
    people.update(answered=Coalesce(Subquery(counts.values("count")), 0))


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="answered",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="participant",
            name="excluded",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="study",
            name="draft",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="study",
            name="share",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="study",
            name="source",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="study",
            name="scores",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField(blank=True)),
                ("by", models.TextField()),
                ("made", models.DateTimeField(auto_now_add=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="studies.participant"
                    ),
                ),
            ],
        ),
        migrations.RunPython(count_answered, migrations.RunPython.noop),
    ]
