import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalogue", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(unique=True)),
                ("settings", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[("preparing", "Preparing"), ("open", "Open"), ("closed", "Closed")],
                        default="preparing",
                        max_length=10,
                    ),
                ),
                ("paused", models.BooleanField(default=False)),
                ("cap", models.PositiveIntegerField(null=True)),
                ("simulated", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("closed", models.DateTimeField(null=True)),
                ("least_held", models.PositiveIntegerField(default=0)),
                ("swept", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="studies", to="catalogue.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(max_length=40, unique=True)),
                ("code", models.CharField(max_length=40, unique=True)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("link", "Link"),
                            ("invited", "Invited"),
                            ("prolific", "Prolific"),
                            ("preview", "Preview"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("consent", "Consent"),
                            ("background", "Background"),
                            ("instructions", "Instructions"),
                            ("trials", "Trials"),
                            ("comment", "Comment"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="consent",
                        max_length=12,
                    ),
                ),
                ("consented", models.DateTimeField(null=True)),
                ("moved", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                ("done", models.PositiveIntegerField(default=0)),
                ("holding", models.BooleanField(default=False)),
                ("failed_checks", models.PositiveIntegerField(default=0)),
                ("left_out", models.CharField(blank=True, max_length=20)),
                ("background", models.JSONField(default=dict)),
                ("comment", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="participants", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("prolific_study", models.CharField(blank=True, max_length=64)),
                ("submission", models.CharField(blank=True, max_length=64)),
                ("status", models.CharField(blank=True, max_length=20)),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="identity", to="studies.participant"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="identities", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Clip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("practice", models.BooleanField(default=False)),
                ("painting", models.TextField()),
                ("medium", models.TextField(blank=True)),
                ("method", models.TextField()),
                ("source", models.CharField(blank=True, max_length=64)),
                ("video", models.CharField(blank=True, max_length=100)),
                ("still", models.CharField(blank=True, max_length=100)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="clips", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cell",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("painting", models.PositiveIntegerField()),
                ("pair", models.PositiveIntegerField()),
                ("held", models.PositiveIntegerField(default=0)),
                ("lean", models.IntegerField(default=0)),
                ("opening_side", models.SmallIntegerField()),
                ("lot", models.FloatField()),
                (
                    "first",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.clip"),
                ),
                (
                    "second",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.clip"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cells", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("side", models.SmallIntegerField(default=0)),
                ("counted", models.BooleanField(default=False)),
                ("expected", models.CharField(blank=True, max_length=5)),
                ("shown", models.DateTimeField(null=True)),
                ("answered", models.DateTimeField(null=True)),
                ("answers", models.JSONField(null=True)),
                ("problem", models.CharField(blank=True, max_length=20)),
                (
                    "cell",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="trials", to="studies.cell"
                    ),
                ),
                (
                    "left",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.clip"),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="studies.participant",
                    ),
                ),
                (
                    "right",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.clip"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mark", models.CharField(blank=True, max_length=64)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="withdrawals", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["study", "consented"], name="studies_par_study_i_10284f_idx"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(condition=models.Q(("holding", True)), fields=["study", "moved"], name="holders"),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_participant_a_person"),
        ),
        migrations.AddConstraint(
            model_name="clip",
            constraint=models.UniqueConstraint(
                fields=("study", "practice", "painting", "method"), name="one_clip_a_process"
            ),
        ),
        migrations.AddIndex(
            model_name="cell",
            index=models.Index(fields=["study", "held", "lot"], name="studies_cel_study_i_aa12c6_idx"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("participant", "position"), name="one_trial_a_position"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("participant", "cell"), name="no_trial_twice"),
        ),
    ]
