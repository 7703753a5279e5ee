import json

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

PLAIN_NOTICE = 0


def bundle_each_notice(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    bundles = apps.get_model("games", "NoticeBundle").objects.using(editor.connection.alias)
    done = 0
    while some := list(bundles.filter(id__gt=done).order_by("id")[:500]):
        for row in some:
            told = json.loads(row.state)
            fields = [told[name] for name in ("number", "portfolio", "date", "code", "facts")]
            row.state, row.first = json.dumps([[PLAIN_NOTICE, *fields]]), row.last
        bundles.bulk_update(some, ["state", "first"])
        done = some[-1].id


class Migration(migrations.Migration):
    dependencies = [("games", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("Notice", "one_notice"),
        migrations.RenameModel("Notice", "NoticeBundle"),
        migrations.RenameField("NoticeBundle", "number", "last"),
        migrations.RemoveField("NoticeBundle", "code"),
        migrations.AddField(
            "NoticeBundle", "first", models.BigIntegerField(default=0), preserve_default=False
        ),
        migrations.AlterField(
            "NoticeBundle", "portfolio", models.PositiveIntegerField(verbose_name="portfolio")
        ),
        migrations.AlterModelOptions(
            "NoticeBundle", {"verbose_name": "Notices", "verbose_name_plural": "Notices"}
        ),
        migrations.AddConstraint(
            "NoticeBundle",
            models.UniqueConstraint(fields=("match", "portfolio", "last"), name="one_bundle"),
        ),
        migrations.RunPython(bundle_each_notice),
    ]
