import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("market", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="market",
            name="first_day",
            field=models.DateField(editable=False, null=True, verbose_name="First day"),
        ),
        migrations.AlterField(
            model_name="market",
            name="last_day",
            field=models.DateField(editable=False, null=True, verbose_name="Last day"),
        ),
        migrations.AlterField(
            model_name="market",
            name="survivors_only",
            field=models.BooleanField(default=False, editable=False, verbose_name="survivors only"),
        ),
        migrations.AlterField(
            model_name="market",
            name="updated_at",
            field=models.DateTimeField(auto_now=True, verbose_name="updated at"),
        ),
        migrations.AlterField(
            model_name="series",
            name="first_day",
            field=models.DateField(verbose_name="First day"),
        ),
        migrations.AlterField(
            model_name="series",
            name="key",
            field=models.CharField(max_length=40, verbose_name="key"),
        ),
        migrations.AlterField(
            model_name="series",
            name="kind",
            field=models.CharField(
                choices=[
                    ("asset", "Asset"),
                    ("bond", "Bond"),
                    ("rate", "Rate"),
                    ("source", "Dossier"),
                ],
                max_length=6,
                verbose_name="kind",
            ),
        ),
        migrations.AlterField(
            model_name="series",
            name="last_day",
            field=models.DateField(verbose_name="Last day"),
        ),
        migrations.AlterField(
            model_name="series",
            name="market",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="series",
                to="market.market",
                verbose_name="market",
            ),
        ),
        migrations.AlterField(
            model_name="series",
            name="rows",
            field=models.PositiveIntegerField(verbose_name="rows"),
        ),
    ]
