"""A frozen game imports vehicles without previews, which would bring all of Matplotlib."""

excludedimports = ["models.importing.vehicle.preview"]
