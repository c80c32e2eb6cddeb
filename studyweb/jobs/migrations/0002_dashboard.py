from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("basis", models.CharField(max_length=64)),
                ("extent", models.CharField(max_length=64)),
                ("files", models.JSONField()),
                ("started", models.DateTimeField()),
                ("ended", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300, unique=True)),
                ("queue", models.CharField(choices=[("cpu", "Cpu"), ("gpu", "Gpu")], max_length=20)),
                ("device", models.TextField()),
                ("heard", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="log",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="job",
            name="seconds",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="started",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="worker",
            field=models.TextField(blank=True),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "queue", "kind"], name="jobs_job_state_0c624a_idx"),
        ),
    ]
