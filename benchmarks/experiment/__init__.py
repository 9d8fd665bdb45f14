"""Does a fresh turn get more of the owner's facts into the beliefs than a rule or a timer?"""


class ExperimentError(Exception):
    """Something that the person running it can put right. Shown without a traceback."""
