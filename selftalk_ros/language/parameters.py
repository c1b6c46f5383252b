"""The tuned numbers of understanding and phrasing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LanguageParameters:
    # The least probability of an intent at which the robot acts on it:
    distress: float = 0.2  # to miss a cry for help is far worse than to answer one that was none
    unaddressed_distress: float = 0.9  # in words that did not call the robot by its name
    lasting: float = 0.8  # muting, teaching and undoing outlast the conversation
    fitting: float = 0.6  # a correction whose value is of the right kind is further evidence
    asking: float = 0.25  # where nothing else fits: to answer what was no question does little harm
    otherwise: float = 0.5

    clear: float = 0.95  # probability of an attribute from which it says all that a question asks
    longest_value: int = 8  # words of a lesson's
    alike: float = 0.45  # cosine from which words get the stock reply of an example
    few: int = 3  # the minutes of "a few minutes"
    roughly: float = 0.5  # "an hour ago" may be so much more or less


LANGUAGE = LanguageParameters()
