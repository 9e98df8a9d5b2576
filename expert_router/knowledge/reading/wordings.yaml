# How clinicians' words differ from HPO's and Mondo's names. Model-written. It names signs and symptoms, and no
# diagnosis beyond everyday comorbidity.

# Wordings that HPO lacks, or files under another finding. Capitals are matched letter for letter.
findings:
  Dyspnea: breathlessness, breathless, short of breath, out of breath, trouble breathing, SOB
  Exertional dyspnea: dyspnea on exertion, shortness of breath on exertion, breathlessness on exertion, DOE, SOBOE
  Fever: febrile, feverish, pyrexial
  Jaundice: jaundiced, icteric
  Facial palsy: facial nerve palsy
  Pain: painful
  Pharyngalgia: sore throat
  Vomiting: vomited, vomits, throwing up
  Nausea: nauseous, nauseated
  Nausea and vomiting: N/V
  Diarrhea: loose stools, watery stools
  Constipation: constipated
  Hematochezia: blood in stool, bloody stool, blood per rectum, BRBPR
  Melena: tarry stools
  Hemoptysis: coughing up blood
  Pruritus: itch, itchy, itchiness, pruritic
  Fatigue: fatigued, exhaustion
  Confusion: confused, disoriented
  Drowsiness: drowsy, somnolent
  Loss of consciousness: unconscious, unconsciousness, LOC
  Syncope: fainting, fainted, syncopal episode
  Seizure: convulsion
  Coma: comatose
  Dehydration: dehydrated
  Obesity: obese
  Cachexia: cachectic
  Malnutrition: malnourished
  Pallor: pale skin, pale
  Lethargy: lethargic
  Cyanosis: cyanosed
  Erythema: erythematous
  Edema: edematous
  Hyperhidrosis: diaphoretic, sweaty
  Wheezing: wheeze, wheezes, wheezy
  Heart murmur: murmur
  Weight loss: lost weight, losing weight
  Lymphadenopathy: adenopathy, enlarged lymph nodes
  Petechiae: petechial
  Urticaria: urticarial
  Hypertension: HTN
  Diabetes mellitus: diabetes, DM
  Type II diabetes mellitus: T2DM
  Type I diabetes mellitus: T1DM
  Hyperlipidemia: HLD
  Chronic kidney disease: chronic renal failure, CKD
  Congestive heart failure: CHF, CCF
  Stroke: CVA
  Myocardial infarction: MI, NSTEMI, STEMI
  Coronary artery atherosclerosis: CAD
  Atrial fibrillation: AFib
  Deep venous thrombosis: DVT
  Hepatosplenomegaly: HSM
  Intrauterine growth retardation: IUGR
  Failure to thrive: FTT
  Elevated jugular venous pressure: jugular venous distension, jugular venous distention, raised JVP, JVD
  Epicanthus: epicanthal folds, epicanthic folds
  Cutaneous finger syndactyly: webbed fingers
  Toe syndactyly: webbed toes
  Nevus: mole
  Lower limb muscle weakness: weak legs
  Tachypnea: rapid breathing
  Abdominal pain: abd pain, abdo pain, stomach ache, RUQ pain, LUQ pain, RLQ pain, LLQ pain, RIF pain, LIF pain,
    upper quadrant pain, lower quadrant pain, iliac fossa pain
  Abdominal guarding: guarding
  ST segment elevation: ST elevation
  ST segment depression: ST depression
  Left bundle branch block: LBBB
  Right bundle branch block: RBBB
  Ground-glass opacification: ground-glass opacity
  Schistocytosis: schistocytes
  Spherocytosis: spherocytes
  Global developmental delay: delayed milestones
  Ataxia: ataxic
  Ectopic calcification: calcification

# Words that deny a finding by themselves.
denying: {afebrile: Fever, apyrexial: Fever, anicteric: Jaundice, acyanotic: Cyanosis, normotensive: Hypertension}

# Synonyms that have an everyday sense, or that say less than their concept does. They state nothing.
misleading: >-
  intoe, trance, jerking, imbalance, dizziness, oncology, twitching, limp, birthmark, undergrowth, weakness,
  dullness, unresponsive, cutting, collecting, ordering, hypersensitivity, hypersensitive, highly sensitive,
  sweating, tearing, white patch, black spot, blood spots, blind spot, boil, corn, inactivity, slowness, hostile,
  shyness, stereotyped, nonverbal, social isolation, stupor, prostration, eye drop, cat eye, left shift,
  small lymph nodes, short bowel, skin infection, oxidative stress, poor school performance, speech difficulties,
  difficulty speaking, demyelination, heterotopia, angiomyolipoma, hydrops, striae, lordosis, hiccup, dwarfism,
  ventricular dilatation, ventricular enlargement, urinary protein, pulmonary infections, gastrointestinal infections,
  attention deficits, salt wasting, fat embolism, vitreous opacities, mood changes, psychiatric disorders,
  abnormal breathing, respiratory problem, joint instability, partial syndactyly, hemorrhagic stroke, hemoglobin C,
  agnosia, septal defect, soft tissue swelling, deficiency, sterile, lichen, calculus, calculi, mono, osteolysis,
  bronchospasm, pruritic rash, itchy rash, optic disc edema, papilledema, increased periosteal,
  abnormal liver function, inflammatory bowel disease, neuronal loss, hyperalgesia,
  perioral dermatitis, frequent vomiting, wrinkled skin, voice change, prominent veins, dry eyes, wound,
  hypophysis, sore throat, osteolytic lesion, lytic lesion, dependence, arthrogryposis, sebaceous adenoma,
  facial nerve palsy, calcification, vulvar pain

# Names that have a second sense after another noun or before "of": "needle aspiration", "a fall in pressure".
ambiguous: aspiration, depression, falls, shock, stroke, rigidity, overgrowth, mole, agitation, anger, tics, dependency,
  irritable, irritability, guarding

# Findings whose names mean something else next to one of these words.
other_senses:
  Rigidity: abdomen abdominal guarding rebound tenderness tender
  Hypokinesia: wall ventricle ventricular septal septum apical apex segment segmental global echo echocardiogram LV
  Akinesia: wall ventricle ventricular septal septum apical apex segment segmental echo echocardiogram LV
  Dyskinesia: wall ventricle ventricular septal apical echo echocardiogram biliary ciliary scapular
  Hyperactivity: enzyme enzymatic bladder detrusor bowel airway bronchial sympathetic
  Dissociation: albumin albumino albuminocytologic albuminocytological cytologic cytological CSF AV atrioventricular
    electromechanical light sensory scapholunate
  Drowsiness: awake
  Areflexia: brainstem corneal gag pupillary light red stapedial acoustic abdominal cremasteric primitive
  Nystagmus: optokinetic caloric
  Gliosis: retina retinal subretinal
  Mottled pigmentation: macula macular retina retinal fundus
  Erythema: colonoscopy gastroscopy endoscopy sigmoidoscopy bronchoscopy cystoscopy gastric colon colonic duodenal
  Edema: wall marrow stroma stromal biopsy dermis spongiform
  Open mouth: opening
  Heart murmur: vesicular
  Rigors: mortis
  Clubbing: calyceal calyces

# Words that are a finding only when they describe the patient, and not a stool or an optic disc.
of_the_patient: pale, sweaty

# Abbreviations with one usual meaning, which the ontologies spell out. Any other must be defined in the text, or
# be four letters long and stand where a diagnosis does.
usual_abbreviations: COPD, GERD, GORD, SLE, AIDS, ADHD, ARDS, AKI, TIA, PTSD, PCOS, VSD, SVT, IBS, IBD, DIC, HIV, COVID-19

# The same, where the ontologies give no meaning or several.
spelt_out:
  UTI: urinary tract infection
  OSA: obstructive sleep apnea
  BPH: benign prostatic hyperplasia
  IHD: ischemic heart disease
  DKA: diabetic ketoacidosis
  ESRD: end-stage renal disease
  ESRF: end-stage renal disease
  D&V: diarrhea, vomiting

# These have other meanings too, so they count only where a diagnosis stands.
spelt_out_as_a_diagnosis:
  AF: atrial fibrillation
  PE: pulmonary embolism
  OA: osteoarthritis
  RA: rheumatoid arthritis
  HF: heart failure
  TB: tuberculosis
