from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("teams", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="notification",
            name="mail_due",
            field=models.DateTimeField(db_index=True, null=True),
        ),
    ]
