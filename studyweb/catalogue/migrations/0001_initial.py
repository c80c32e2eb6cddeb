import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                ("protocol", models.JSONField()),
                ("notes", models.JSONField(default=list)),
                ("scores", models.CharField(blank=True, max_length=100)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("scored_revision", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Method",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("settings", models.JSONField(default=dict)),
                ("folder", models.TextField(blank=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="methods", to="catalogue.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Painting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("image", models.CharField(blank=True, max_length=100)),
                ("still", models.CharField(max_length=100)),
                ("medium", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("credit", models.TextField(blank=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="paintings", to="catalogue.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Process",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.CharField(max_length=100)),
                ("reversed", models.BooleanField(default=False)),
                ("fit", models.CharField(blank=True, max_length=10)),
                (
                    "method",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="processes", to="catalogue.method"
                    ),
                ),
                (
                    "painting",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="processes", to="catalogue.painting"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="method",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_method_a_name"),
        ),
        migrations.AddConstraint(
            model_name="painting",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_painting_a_name"),
        ),
        migrations.AddConstraint(
            model_name="process",
            constraint=models.UniqueConstraint(fields=("method", "painting"), name="one_process_a_painting"),
        ),
    ]
