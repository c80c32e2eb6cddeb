from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalogue", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("protocol", models.CharField(blank=True, max_length=100)),
                ("file", models.CharField(max_length=100)),
                ("loose", models.TextField(blank=True)),
                ("reading", models.JSONField(default=dict)),
                ("skipped", models.JSONField(default=list)),
                ("notes", models.JSONField(default=list)),
                ("problems", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
