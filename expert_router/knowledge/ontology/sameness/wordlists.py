"""Words that carry little or nothing of a fact."""

from expert_router.text.words import key_set

FUNCTION_WORDS = key_set(
    """
    is are was were be been being am has have had having do does did done can could may might must shall
    should will would it he she they them him we you your our us me my this that these those there here
    who whom whose which what when where while why how and or but nor if then than so as from into onto
    about over with without also too very just such both either each any some all not no never yet still
    however therefore thus overall given based because since likely probable probably most more
    t s re ve ll don doesn didn isn wasn patient pt mr mrs ms dr well e g etc
    """
)
"""Never part of a fact."""

FRAMING_WORDS = key_set(
    """
    diagnosis diagnoses diagnosed differential final primary leading main working presumptive clinical
    impression assessment conclusion answer summary reasoning rationale explanation case picture presentation
    finding findings feature features evidence sign signs symptom symptoms supporting supported supports
    present presents presented presenting show shows showed shown showing reveal reveals revealed
    demonstrate demonstrated seen noted found report reports reported state states stated complains
    history significant known consistent compatible suggest suggests suggestive indicate indicates indicative
    confirm confirms confirmed suspect suspected suspicion think believe say consider considered possible
    possibility include includes including included appear appears seem seems suffer suffers suffering
    point points best fits explain explains favor favored make makes represent represents confidence confident
    information provided following above other otherwise currently current today please important note
    plan management recommendation recommendations next step steps dx correct revised initial rank probability
    likelihood option choice define defines leaving
    """
)
"""They frame a fact. A phrase that holds nothing else is no fact."""

NOTHING_FOUND = key_set(
    "none negative noncontributory contributory unremarkable unchanged normal nil nothing"
)
"""Each can stand alone for a whole section with nothing to report."""

KIND_OF_THING = key_set("disease disorder syndrome condition type form infection reaction")
"""A name means the same with or without them."""

NAMES_A_TYPE = key_set("type subtype variant form pattern")
"""After one of them, the words before it tell which kind of a disease is meant."""

PART_OF_BODY = key_set("gland tract system region cavity area element")
"""A site is the same with or without them."""

DESCRIPTORS = key_set(
    """
    left right bilateral unilateral sided side acute subacute chronic mild moderate severe very early late
    new onset newly recurrent relapsed refractory persistent active advanced extensive massive giant huge
    multiple multifocal solitary isolated rare classic classical typical symptomatic asymptomatic
    uncomplicated complicated spontaneous idiopathic primary benign novel underlying concurrent unspecified
    relapse suspected nos spectrum variant subtype episode episodic flare exacerbation lobe aspect
    localized locally
    """
)
"""They tell a disease's side, course or extent, and seldom make it another disease."""

LINKING_WORDS = key_set("induced associated related mediated caused due involving involvement gene mutation")
"""They tie the words of a name together."""
