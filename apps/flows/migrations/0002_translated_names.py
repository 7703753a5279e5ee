import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("flows", "0001_initial"),
        ("games", "0002_notice_bundles"),
    ]

    operations = [
        migrations.AlterField(
            model_name="flow",
            name="match",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="flows",
                to="games.match",
                verbose_name="match",
            ),
        ),
        migrations.AlterField(
            model_name="flow",
            name="slug",
            field=models.CharField(max_length=60, unique=True, verbose_name="name"),
        ),
    ]
