"""The thresholds that say which faces are worth using."""

GOOD_QUALITY = 0.5  # `stats` counts the faces of at least this quality
# A sample leaves out the faces under this quality. More gives cleaner samples, and shorter bins.
JUNK_QUALITY = 0.3
CLOSED_EYES_FACTOR = 0.4  # what closed eyes leave of a face's quality
EYES_OPEN = 0.5  # `--eyes open` passes this or more, and `--eyes closed` the rest
SUBJECT_SHARE = 0.4  # a face under this share of the size of its photo's largest is a bystander
SURE_SCORE = 0.85  # a face with this score is found again in each copy of its photo
