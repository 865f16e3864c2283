from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('labeling', '0001_initial'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='storedboard',
            name='one_stored_board',
        ),
        migrations.RenameField(
            model_name='storedboard',
            old_name='solutions',
            new_name='data',
        ),
        migrations.RenameField(
            model_name='storedboard',
            old_name='period',
            new_name='key',
        ),
        migrations.AddIndex(
            model_name='solution',
            index=models.Index(fields=['project', 'generator'], name='solutions_by_generator'),
        ),
        migrations.AddIndex(
            model_name='pick',
            index=models.Index(fields=['round', 'position'], name='picks_in_order'),
        ),
        migrations.AddConstraint(
            model_name='storedboard',
            constraint=models.UniqueConstraint(fields=('project', 'name', 'key'), name='one_stored_board'),
        ),
    ]
