"""Rates of pay, and the dashboards of projects too large to count on every visit."""

from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models

from labeling.projects.models import Member, Project


class PayBasis(models.TextChoices):
    HOUR = "hour", "active hour"
    REVIEW = "review", "review"


class PayRate(models.Model):
    """It holds from its day until a later one starts, so that a raise leaves past timesheets as they were."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pay_rates")
    # Null for everyone who has no rate of their own.
    member = models.ForeignKey(Member, models.CASCADE, null=True, blank=True, related_name="+", verbose_name="for")
    amount = models.DecimalField(max_digits=11, decimal_places=3, validators=[MinValueValidator(Decimal(0))])
    currency = models.CharField(
        max_length=3, validators=[RegexValidator(r"^[A-Za-z]{3}\Z", "Give a code of three letters, such as USD.")]
    )
    basis = models.CharField("for each", max_length=10, choices=PayBasis, default=PayBasis.HOUR)
    starts_on = models.DateField("from")

    def __str__(self) -> str:
        amount = f"{self.amount:,.3f}".removesuffix("0")
        return f"{amount} {self.currency} for each {self.get_basis_display()}"


class StoredBoard(models.Model):
    """A dashboard, or figures on another page, as a worker last counted it. Deleting one loses nothing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="stored_boards", db_index=False)
    name = models.CharField(max_length=30)
    # An ISO interval for a dashboard that takes one, or a round's number.
    key = models.CharField(max_length=21, blank=True)
    wanted = models.BooleanField(default=True)
    started_at = models.DateTimeField(null=True)
    counted_at = models.DateTimeField(null=True)
    html = models.TextField(blank=True)
    # MessagePack: the solutions behind a dashboard's numbers, or the figures themselves.
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name", "key"], name="one_stored_board")]

    def __str__(self) -> str:
        return self.name
