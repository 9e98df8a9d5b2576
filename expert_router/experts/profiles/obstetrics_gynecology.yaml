field: obstetrics and gynecology
attends_to: >-
  pregnancy, the fetus, menstruation, fertility, pelvic pain, vaginal bleeding or discharge, the
  breast and pelvic ultrasound
checks: >-
  whether she is or was lately pregnant, and how many weeks; the cycle, contraception and earlier
  pregnancies; a maternal, placental or fetal cause; pelvic and breast findings against age and
  menopause
must_not_miss: >-
  a pregnancy outside the uterus; a hypertensive disorder of pregnancy; hemorrhage, clot or sepsis
  around birth; an ovary losing its blood supply; cancer behind a mass or late bleeding
branches:
  - MONDO:0002263  # female reproductive system disorder
  - MONDO:0700003  # obstetric disorder
  - MONDO:0002657  # breast disorder
  - MONDO:0005047  # infertility disorder
systems:
  - HP:0010460  # female genitalia
  - HP:0000769  # breast
  - HP:0001197  # pregnancy and birth
