"""A form made from a struct of settings."""

from collections.abc import Sequence
from typing import Any

from django import forms
from msgspec import Struct, inspect

from labeling.shapes import Field, describe_fields

LONGEST_LINE = 200


class SettingsForm(forms.Form):
    """The struct's field `model`, if it has one, is a choice among `models`."""

    def __init__(self, shape: type[Struct], models: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._shape = shape
        for field in describe_fields(shape):
            made = forms.ChoiceField(choices=[(it, it) for it in models]) if field.name == "model" else input_for(field)
            made.initial, made.help_text = field.default, field.description
            self.fields[field.name] = made

    def settings(self) -> dict[str, Any]:
        values = {name: self.cleaned_data[name] for name in self._shape.__struct_fields__}
        # Browsers send a line break as two characters.
        return {name: it.replace("\r\n", "\n") if isinstance(it, str) else it for name, it in values.items()}


def input_for(field: Field) -> forms.Field:
    match field.type:
        case inspect.BoolType():
            return forms.BooleanField(required=False)
        case inspect.IntType(ge=least, le=most):
            return forms.IntegerField(min_value=least, max_value=most, required=field.default is not None)
        case inspect.FloatType(ge=least, le=most):
            return forms.FloatField(min_value=least, max_value=most, required=field.default is not None)
        case inspect.LiteralType(values=values):
            return forms.ChoiceField(choices=[(value, str(value).capitalize()) for value in values])
        case inspect.StrType(min_length=least, max_length=most):
            widget = forms.Textarea({"rows": 4}) if (most or 0) > LONGEST_LINE else None
            return forms.CharField(min_length=least, max_length=most, required=bool(least), widget=widget)
    return forms.CharField(required=field.required)
