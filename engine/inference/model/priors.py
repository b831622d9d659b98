"""Every prior and tuning constant of the fit, each with its reason.

Variances are in units of the variance between neighbouring values, so none depends on units. Those
marked "calibrated" were set on simulated spectra and on monthly series of the M1, M3 and Tourism
competitions. The families' weights are in `catalogue.py`: see `python -m benchmarks.calibration`.
"""

# The transform, by its power; None is the logit. The powers between are rarer in practice.
TRANSFORM_ODDS = {1.0: 1.0, 0.0: 1.0, None: 1.0, 0.5: 0.5, 0.25: 0.5}
# The ratio of largest to smallest value from which a power differs from those already tried.
TRANSFORM_RANGES = {0.0: 1.1, 0.5: 4.0, 0.25: 30.0}
LOG_SHIFT = 0.05  # of the mean: added to a series with zeros, to keep their logs finite
NOISE_FLOOR = 1e-5  # of the spread: no value is more precise, so that exact curves stay finite
COUNT_LEVELS = 30  # a series with zeros whose median is under this many units is in whole counts
PILE_UP = 0.03  # the share of values at the maximum that shows it to be a bound
MISSING_TWOS = 3.0  # that Poisson counts would have shown, before zeros and ones are all there is

# By (trend, season). A series that drifts is forecast badly by a model that returns to a mean, and
# a short record seldom shows the difference, so drift has the benefit of the doubt. Calibrated on
# sales and visits, so series with many zeros or limits give a trend no such benefit.
STRUCTURE_ODDS = {(False, False): 1.0, (False, True): 0.1, (True, False): 4.0, (True, True): 10.0}
# The (mean, sd) of log variances. Calibrated.
LOG_VARIANCES = {
    "remainder": (-1.0, 2.0),
    "remainder beside trend or season": (-1.5, 1.5),
    "slope": (-4.5, 2.0),
    "walk": (-3.5, 2.2),
    "changing slope": (-6.0, 2.0),
    "smooth pattern": (-1.0, 2.5),
    "jagged pattern": (-2.5, 2.0),
    "smooth drift": (-2.0, 1.5),
    "jagged drift": (-2.5, 1.5),
}
COMMON_SD = 1.0  # of a factor on all variances, since the unit is itself estimated
DRIFT_SEASONS = 20.0  # how long a drifting pattern remembers its shape. Calibrated.
SLOPE_VALUES = 20.0  # how long a changing slope remembers its direction. Calibrated.

WALK_ROUNDING = 1 / 6  # of the interval of slow data: the time under which a walk is smooth

SEASONS_NEEDED = 1.25  # a pattern can be told from chance only once it has begun to repeat
MOST_HARMONICS = 84  # all of a week in hours
LONG_SEASON, LONG_SEASON_HARMONICS = 200, 24  # a year in days has no detail under a fortnight
VALUES_PER_HARMONIC = 12  # that slow data need to show detail which they see only through aliases
SHARP_SEASON = 8  # values in a season: a week of daily readings may have such detail, a year not
SEASON_LOG_ODDS = -3.0  # pays for choosing a pattern's prior from the data
ALIASED_LOG_ODDS = -7.0  # for a season seen only through its aliases: a false one is a zigzag
ALIASED_DRIFT = 1.5  # raises the log variance of its drift, which the data confuse with continuum
# A pattern's many harmonics take up any misfit of the pilot, so it is judged against more noise.
SEASON_DISPERSION = 1.5
# A season that the sampling hides: its mean variance as a share of the semivariance at half its
# cycle, and the chance that there is one. Wells and rivers have no weekly cycle, and traffic has.
HIDDEN_SEASON, HIDDEN_CHANCE = 0.1, 0.07

# A peak in slow data keeps even odds among its aliases, and so costs the hindcast dearly if false.
PEAK_LOG_ODDS = 1.0
ALTERNATING_CHANCE = 0.1  # the level of the test that slow values are negatively correlated
SLOWEST_PEAK = 16  # values to a cycle; a slower peak is continuum, unless it is as sharp as a tide

# Prior log odds against no effect. Whoever offers an indicator mostly expects proportion, and the
# other forms pay for the sizes and shapes that the evidence chooses among.
INDICATOR_LOG_ODDS = {
    "in proportion": 3.0,
    "at once": -2.0,
    "at once, by its log": -2.0,
    "along a curve": -5.0,
    "with a lag": -4.5,
    "with a delay": -3.0,
    "with a drifting coefficient": -4.0,
}
# A few slow totals cannot refute proportion, and an indicator's noise would then pass into every
# step. So the odds of one that is all noise fall by this much, as the two series' correlation
# falls between these.
UNLIKE_LOG_ODDS, LIKENESS = -7.0, (0.3, 0.7)
# About proportion: of an indicator's course, its season and its noise, and of each other pattern of
# its season's size within a total. A season that the data show may differ much. One that they hide
# stays as it is, and the other patterns carry the doubt.
ELASTICITY_SDS = {False: (0.4, 0.03, 0.5, 0.2), True: (0.4, 0.8, 0.5, 0.12)}
PART_SDS = (0.3, 0.5)  # of a free indicator's season and noise, as shares of its coefficient
# How far each kind of day goes from a working day towards a Sunday, or past it, in traffic, load
# and the like.
SUNDAY_SHARES = {
    "holiday": 0.9,
    "bridge day": 0.25,
    "Christmas week": 0.5,
    "Christmas Eve": 0.25,
    "Christmas Day": 0.4,
    "holiday on a weekend": 0.1,
    "weekend of Christmas week": 0.15,
    "New Year's Eve": 0.25,
    "days before Christmas": 0.1,
    "days after New Year": 0.15,
}
HOLIDAY_SD = 0.25  # the least doubt about those, as a share of a Sunday's difference
CALENDAR_LOG_ODDS = {True: -1.5, False: -4.0}  # of trading days and Easter: in totals, and not

# A shock is one of a kind: the tails of the record's other errors give it this chance at most.
SHOCK_CHANCE = 0.02
SHOCK_SCORE = 5.0  # and it is this many standard deviations, which Gaussian records never reach
SUSPECTED_SHIFT = 3.5  # the score from which a level shift is worth a new fit
WILD = 200.0  # standard deviations, or times the usual high values: a slip of the pen
STORMY = 0.5  # the sd of changes in logs from which a series is one of downpours
MOST_SHOCKS = 8
SHOCK_VALUES = 36  # for which a shock may go on bringing surprises: three years of months
SHOCK_BLEND = 0.25  # the power of the evidence among a shock's shapes: none is more than a sketch
SHOCK_AFTERMATH = 0.9  # per value: the fall in the variance of surprises that are still to come
SHOCK_DECAYS = (0.6, 0.92)  # per value, of a quick and a slow recovery; Chen and Liu use 0.7
ONE_OFF = 6.0  # the squared leave-one-out score from which a value is partly a one-off. Calibrated.

SCALE_HARMONICS = 4  # of each season, by which the scale may vary
SCALE_MEMORIES = (1500.0, 400.0, 100.0, 30.0), (12.0, 4.0)  # in values: slow ones, and fast
SCALE_SHRINKAGE = (0.03, 0.15, 0.5, 1.5)  # the weight of the usual size, beside that of the errors
SCALE_GAIN = 2.5  # in log-likelihood: pays for the choice of a factor's memory and shrinkage
# A stormy spell widens the bands, but a log-normal mean with its whole variance overshoots by far.
LARGEST_MEAN_SCALE = 1.2
BOUND_SHARE_WEIGHT = 50.0  # values that the share of zeros is worth, against the fitted variance
BEYOND_CHANCE = 2.0  # standard errors by which its latest mean must differ from the whole
SMEARING_NOISE = 0.15  # the miss in the log of a skewed mean that a right model makes too
WIDEST_LOG = 2.0  # the sd of logs beyond which a mean would rest on values that are never seen
MOST_JUMPS = 0.5  # the share of a hindcast that may follow straight lines, where errors are jumps
TAIL_PRIOR = 20.0  # errors that the normal law is worth, beside the record's own

# No family is exactly true, so evidence counts to this power among models. Calibrated.
TEMPERING = 0.8
MARGIN = 6.0  # log evidence behind the leader at which a mode stops mattering: 1 in 400
PURSUED = 8.0  # the same for a transform and structure, which only their pilots stand for
DRAWS = 400  # put the ends of a 90% band within about 1% of probability
PARTICLES, STAGES, MOVES = 300, 3, 3  # of the annealing: with fewer the spectra are worse
HEAVIEST = 4.0  # a particle's weight, over the mean

# Limits on work, in multiplications for one likelihood. They cost accuracy only in long records.
FEW_BOUNDS = 0.03  # of the values: one round of propagation does for these
LONG_RECORD = 1000  # values, from which fewer transforms and families are tried
SEARCH_COST = 1.5e6  # a costlier record is searched on part of its windows,
SEARCH_ROWS = 800  # of at least this many rows,
POLISH_COST = 1.5e7  # and its leading modes are polished on this much
CORRECTED_ROWS, CORRECTED_COST = 3000, 1.5e6  # beyond either, a sketch of the posterior will do
INTEGRATED_ENTRIES = 2_000  # of X; beyond it the search holds the details of causes at a draw
DESIGN_ROWS = 30_000  # enough to estimate a few hundred coefficients
