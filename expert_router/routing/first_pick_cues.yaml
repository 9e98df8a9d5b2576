# What patients bring to each specialty, in their words and in clinicians', and what its tests show.
# Model-written from general medical knowledge; no clinician has checked it. It names no diagnosis.
# Semicolons part the cues. A cue may stand under several specialties.
cardiology: >-
  chest pain; crushing chest pressure spreading to the left arm and jaw; chest tightness on exertion relieved
  by rest; chest pain with sweating and nausea; sharp chest pain eased by leaning forward; tearing chest pain
  radiating to the back; heavy feeling in the chest when climbing stairs; palpitations; heart racing; heart
  pounding or fluttering; skipped beats; irregular heartbeat; irregular pulse; very slow pulse; fainting;
  syncope on exertion; passed out without warning; collapsed while playing sport; lightheaded on standing;
  blackouts; cardiac arrest and resuscitation; sudden cardiac death in the family; shortness of breath on
  exertion; breathless when lying flat; orthopnea; wakes at night gasping for air; sleeps on several pillows;
  swollen ankles and breathlessness; swelling of both legs; pitting edema of the lower limbs; reduced exercise
  tolerance; raised jugular venous pressure; heart murmur; systolic murmur; diastolic murmur; gallop rhythm;
  pericardial rub; muffled heart sounds; high blood pressure; blood pressure differs between the arms; weak
  femoral pulses; calf pain on walking relieved by rest; claudication; cold pale pulseless leg; pulsatile
  mass; painful swollen calf; bulging leg veins; blue baby; cyanosis and clubbing; infant who sweats and tires
  with feeding; fever with a new murmur; prosthetic heart valve; pacemaker or defibrillator; coronary stent or
  bypass graft; cardiac catheterization; ST segment elevation on the ECG; T wave inversion; prolonged QT
  interval; electrocardiogram with wide complex tachycardia; conduction block; Holter monitor; raised
  troponin; raised BNP; cardiomegaly; echocardiogram with reduced ejection fraction; ventricular hypertrophy;
  dilated ventricle; valve regurgitation or stenosis; pericardial effusion; dilated aorta; coronary
  angiography; mass in the atrium; cardiac MRI with late enhancement
pulmonology: >-
  cough; dry cough for months; coughing up phlegm; productive cough with fever; coughing up blood; hemoptysis;
  night cough; shortness of breath; progressive dyspnea; difficulty breathing; can't catch my breath; out of
  breath; wheezing; whistling in the chest; chest tightness and wheeze with exercise or cold air; uses an
  inhaler; pleuritic chest pain; hurts to breathe in; sudden breathlessness with one-sided chest pain;
  breathless after a long flight; heavy smoker with a chronic cough; copious purulent sputum; recurrent chest
  infections; breathless after working with dust, asbestos or birds; miner or shipyard worker; low oxygen
  saturation; hypoxemia; needs oxygen; respiratory distress; rapid breathing; tachypnea with chest
  retractions; respiratory failure; newborn grunting and struggling to breathe; crackles at the lung bases;
  reduced breath sounds; dull to percussion; hyperresonant chest; barrel chest; finger clubbing; loud snoring
  with pauses in breathing; choked and has coughed since; lung nodule; lung mass; pleural effusion;
  consolidation on chest X-ray; ground-glass opacities on chest CT; bilateral pulmonary infiltrates; lung
  cysts; cavity in the upper lobe; honeycombing; hilar lymphadenopathy; spirometry with obstruction;
  restrictive lung function; low diffusing capacity; bronchoscopy and lavage; arterial blood gas with
  hypercapnia; pleural fluid; lung biopsy
gastroenterology: >-
  abdominal pain; stomach ache; belly pain; tummy cramps; epigastric pain after meals; burning in the upper
  stomach; right upper quadrant pain after fatty food; upper abdominal pain radiating to the back; right lower
  quadrant pain; left lower quadrant pain; abdominal tenderness and guarding; heartburn; acid coming up;
  indigestion; regurgitation of food; difficulty swallowing; food sticks in the chest; dysphagia to solids and
  liquids; nausea and vomiting; throwing up; vomiting blood; hematemesis; bilious vomiting; projectile
  vomiting in an infant; diarrhea; loose watery stools; chronic diarrhea and weight loss; bloody diarrhea with
  mucus; greasy foul-smelling stools; constipation; cannot pass stool or gas; delayed passage of meconium;
  change in bowel habit; bloating and gas; abdominal distension; blood in the stool; rectal bleeding; black
  tarry stools; melena; pain on defecation; anal pain, itch or lump; perianal discharge; fecal incontinence;
  early satiety and loss of appetite; jaundice; yellow skin and eyes; dark urine and pale stools; itching with
  jaundice; ascites; enlarged liver; hepatomegaly; heavy drinker with a swollen belly; abdominal mass; bulge
  in the groin; raised liver enzymes; elevated ALT and AST; conjugated bilirubin and alkaline phosphatase;
  raised lipase and amylase; dilated bile duct; gallbladder wall thickening; liver lesion; pancreatic mass or
  cyst; dilated bowel loops; bowel wall thickening; upper endoscopy; colonoscopy with polyps or ulcers;
  villous atrophy on duodenal biopsy; liver biopsy; barium swallow; fecal occult blood
nephrology_urology: >-
  blood in the urine; hematuria; cola-colored urine; red or dark urine; foamy urine; frothy urine and swollen
  legs; puffy eyes in the morning; periorbital edema; generalized edema; swelling of the face and legs;
  swollen ankles; anasarca; passing very little urine; oliguria; cannot pass urine; urinary retention; burning
  when I pee; dysuria; urinary frequency and urgency; getting up at night to urinate; weak stream and
  dribbling; leaking urine; incontinence; bedwetting; cloudy smelly urine; recurrent urinary infections; flank
  pain; colicky loin pain radiating to the groin; fever with flank tenderness; passed a stone; suprapubic
  pain; flank mass; polyuria and polydipsia; testicular pain; swollen scrotum; lump in the testicle;
  undescended testis; penile pain, lesion or curvature; erectile dysfunction; prolonged erection; blood in the
  semen; enlarged prostate; raised PSA; perineal pain; urinary catheter; on dialysis; kidney transplant;
  worsening renal function; raised creatinine and urea; low eGFR; proteinuria; low albumin with edema; red
  cell casts; urinalysis; hyperkalemia; hypokalemia with alkalosis; hyponatremia; metabolic acidosis; low
  magnesium; hypertension in a young person; hydronephrosis; kidney cysts; renal mass; nephrocalcinosis;
  bladder mass on cystoscopy; kidney biopsy with glomerular deposits; renal ultrasound
endocrinology_metabolism: >-
  always thirsty and peeing a lot; polyuria, polydipsia and weight loss; high blood sugar; hyperglycemia with
  ketones; low blood sugar; recurrent hypoglycemia; shaky and sweaty when fasting, better after eating; weight
  gain; obesity; losing weight despite a good appetite; heat intolerance, tremor and sweating; cold
  intolerance, constipation and dry skin; tired all the time and putting on weight; goiter; thyroid nodule;
  swelling at the front of the neck; tender thyroid; bulging eyes and lid lag; round face and purple stretch
  marks; central obesity with easy bruising and weak thighs; fatigue with darkening skin and salt craving;
  episodes of headache, sweating and palpitations; flushing attacks; resistant hypertension with low
  potassium; growing hands and feet; coarsening features; milky nipple discharge; galactorrhea; breast
  enlargement in a man; gynecomastia; excess facial hair; hirsutism and virilization; early puberty; delayed
  puberty; absent secondary sexual characteristics; ambiguous genitalia; small testes and low libido; periods
  have never started; short stature; poor growth; tall stature; loss of body fat; tingling around the mouth
  with hand spasms; tetany; high calcium; low calcium; low phosphate; bone pain and low bone density; poor
  diet and vitamin deficiency; malnutrition; high cholesterol and triglycerides; xanthomas; lethargy and
  vomiting after fasting or protein; high ammonia; raised lactate; abnormal newborn screen; urine organic
  acids and plasma amino acids; low enzyme activity; abnormal TSH and free T4; cortisol and ACTH; parathyroid
  hormone; prolactin; IGF-1 and growth hormone; LH, FSH and testosterone; HbA1c; insulin and C-peptide; renin
  and aldosterone; metanephrines; adrenal mass; pituitary mass
neurology: >-
  headache; throbbing headache with light sensitivity; sudden worst headache of my life; morning headache and
  vomiting; seizure; fits; convulsions with tongue biting; staring spells; jerking movements; myoclonus;
  infantile spasms; weakness on one side of the body; facial droop; slurred speech; trouble finding words;
  aphasia; hemiparesis; progressive muscle weakness; weak legs; ascending weakness; difficulty climbing stairs
  and rising from a chair; weakness that worsens through the day; drooping eyelids and double vision; foot
  drop; wrist drop; paralysis; muscle wasting and twitching; fasciculations; muscle stiffness and cramps;
  floppy muscles; numbness and tingling; pins and needles in the hands and feet; burning feet; loss of
  sensation; electric shock pain in the face; tremor; shaking hands; slow movements and shuffling gait;
  rigidity; involuntary movements; chorea; dystonia; tics; unsteady gait; ataxia; poor balance and frequent
  falls; clumsiness; difficulty walking; spasticity; dizziness and vertigo; nystagmus; dysarthria and
  dysphagia; memory loss; getting forgetful and lost; cognitive decline; personality change in later life;
  confusion; altered mental status; loss of consciousness; loss of acquired skills; sudden sleep attacks; leg
  weakness with loss of bladder control; sensory level; brisk reflexes and extensor plantars; absent reflexes;
  cranial nerve palsy; visual field loss; papilledema; stiff neck; brain MRI with white matter lesions; brain
  mass; cerebellar atrophy; enlarged ventricles; bleeding on head CT; spinal cord lesion; EEG with spikes;
  nerve conduction studies and EMG; lumbar puncture with raised protein; oligoclonal bands; raised creatine
  kinase; muscle biopsy
psychiatry: >-
  low mood; feeling sad and hopeless; lost interest in everything; crying all the time; feels worthless and
  guilty; suicidal thoughts; wants to die; self-harm and cutting; anxiety; constant worry; nervous and on
  edge; panic and fear of dying; afraid to leave the house; fear of embarrassment in social situations;
  nightmares and flashbacks; hearing voices; hallucinations; paranoid beliefs; thinks people are watching or
  plotting; delusions; disorganized speech; bizarre behavior; social withdrawal; flat affect; elevated mood
  and little need for sleep; spending sprees and racing thoughts; grandiosity; mood swings; irritability;
  angry outbursts; aggression and agitation; intrusive thoughts; repeated washing and checking; perfectionism
  and rigid routines; preoccupied with appearance; preoccupied with having a serious illness despite normal
  tests; many unexplained physical complaints; refuses to eat and fears gaining weight; binge eating and
  purging; can't sleep; insomnia; sleeping too much; difficulty concentrating; inattentive and hyperactive at
  school; disruptive and defiant behavior; lying, stealing and fighting; falling grades; poor eye contact and
  repetitive play; will not speak at school; unstable relationships and impulsivity; distrustful of others;
  loner with odd beliefs; attention-seeking behavior; stress at work; grief after a death; trouble coping
  after a breakup; low mood after giving birth; drinking too much; drug use and cravings; gambling; pulling
  out hair; feels detached from reality; loss of sexual desire; mute and immobile; mental status examination;
  poor insight; taking antidepressants or antipsychotics
hematology_oncology: >-
  fatigue and pallor; pale and tired; easy bruising; bleeding gums and nosebleeds; petechiae and purpura;
  prolonged bleeding after surgery or tooth extraction; bleeding into joints; recurrent blood clots;
  unexplained thrombosis; swollen glands; painless enlarged lymph nodes; lymphadenopathy; lump in the neck,
  armpit or groin; drenching night sweats; unintentional weight loss; fever, night sweats and weight loss;
  enlarged spleen; splenomegaly; hepatosplenomegaly; enlarging painless mass; rapidly growing lump; soft
  tissue tumor; abdominal mass in a child; mediastinal mass; bone pain at night; back pain with anemia and
  high calcium; jaundice with anemia; dark urine in the morning; painful crises in the bones; itching after a
  hot shower; ruddy face; craving ice; needs repeated transfusions; receiving chemotherapy; previous cancer
  treated with radiotherapy; stem cell transplant; fever with neutropenia; anemia; low hemoglobin; microcytic
  cells and low ferritin; macrocytosis; raised reticulocytes and low haptoglobin; positive Coombs test; low
  platelets; thrombocytopenia; pancytopenia; very high white cell count; lymphocytosis; eosinophilia; high
  hematocrit; blasts on the blood smear; schistocytes; spherocytes; prolonged PT and aPTT; clotting factor
  assay; hemoglobin electrophoresis; monoclonal protein; raised LDH; bone marrow biopsy; flow cytometry; lytic
  bone lesions; metastases; PET-CT uptake; raised tumor markers; biopsy with malignant cells;
  immunohistochemistry
infectious_disease: >-
  fever; high temperature and chills; rigors; prolonged fever of unknown cause; recurrent fevers with sweats;
  fever after travel abroad; returned from the tropics; recent immigrant with fever; fever and rash; fever,
  headache and stiff neck; fever, cough and night sweats; fever with muscle aches; flu-like illness; fever,
  sore throat and swollen glands; fever and diarrhea; diarrhea after a trip or a picnic; diarrhea after
  antibiotics; ate raw meat or unpasteurized milk; drank untreated water; swam in fresh water; tick bite;
  mosquito bites; cat scratch or dog bite; farmer exposed to animals; contact with rodents or bats; camping
  and hiking; sick contacts; outbreak in a household; not vaccinated; HIV positive; low CD4 count;
  immunosuppressed with fever; transplant recipient with fever; injects drugs and has a fever; unprotected sex
  with new partners; genital ulcer; urethral discharge; rash on the palms and soles; eschar; tender draining
  lymph nodes; abscess with pus; infected wound; hot red spreading swelling of the leg; draining sinus;
  non-healing ulcer after travel; passing worms; creeping itchy track; anal itching at night; lockjaw after a
  wound; not responding to antibiotics; septic and hypotensive; leukocytosis with raised CRP and
  procalcitonin; positive blood cultures; Gram stain with cocci; acid-fast bacilli; fungal hyphae or yeast;
  parasites on the blood film; ova in the stool; positive serology with IgM; viral PCR; cerebrospinal fluid
  with neutrophils and low glucose; caseating granulomas
rheumatology_immunology: >-
  joint pain and swelling; painful swollen joints; morning stiffness; stiff aching hands and wrists;
  polyarthralgia; symmetric swelling of the small joints; migratory joint pain; hot red swollen big toe;
  swollen knee without injury; sausage digits; back stiffness that improves with exercise; aching stiff
  shoulders and hips in an older adult; widespread pain and fatigue; muscle pain and proximal weakness with a
  rash; rash across the cheeks with joint pain; photosensitivity and mouth ulcers; recurrent oral and genital
  ulcers; fingers turn white and blue in the cold; tight thickened skin of the fingers; fingertip ulcers; dry
  eyes and dry mouth; temporal headache and jaw pain on chewing; palpable purpura with joint pain; livedo;
  fever, rash and arthralgia; periodic fevers with abdominal and joint pain; red eye with joint pain; painful
  red ear cartilage; sinus disease with lung and kidney involvement; inflammation in several organs; responds
  to steroids; subcutaneous nodules over the joints; recurrent infections since infancy; frequent ear, sinus
  and lung infections; recurrent abscesses; persistent thrush; unusual opportunistic infections; infection
  after a live vaccine; eczema with recurrent infections; recurrent swelling of the lips and face; hives;
  allergic reaction to food or a sting; sneezing and itchy eyes in spring; raised ESR and CRP; positive
  antinuclear antibodies; anti-dsDNA; ANCA; rheumatoid factor and anti-CCP; HLA-B27; low complement; low
  immunoglobulins; raised IgE or IgG4; low T and B cell counts; crystals in synovial fluid; joint erosions;
  inflamed vessel walls on biopsy
dermatology: >-
  rash; itchy rash; itchy skin; pruritus; red scaly patches; silvery plaques on the elbows and knees; dry
  flaky skin; skin lesions; spots on the skin; bumps on the skin; papules; plaques; skin nodules; pustules;
  macules; blisters; vesicles and bullae; skin erosions and crusts; peeling skin; fragile skin that blisters
  with friction; painful blistering rash in a band; ring-shaped rash; annular lesions; target lesions; welts
  that come and go; widespread redness of the skin; rash after a new medicine; rash after sun exposure; rash
  after a new soap or jewelry; rash on the face; pimples and blackheads; facial redness and flushing; rash on
  the hands and feet; rash in the skin folds; rash on the trunk, arms and legs; boils in the armpits and
  groin; itch worse at night between the fingers; changing mole; dark irregular spot that is growing; pearly
  bump on the nose; sore that will not heal; skin ulcer; leg ulcer; skin growth; wart-like growth; lump under
  the skin; tender red nodules on the shins; purple skin lesions; skin discoloration; white patches on the
  skin; hypopigmentation; hyperpigmentation; dark velvety skin; birthmark; thickened palms and soles;
  hyperkeratosis; hardened skin; scar that keeps growing; telangiectasia; hair loss; bald patches; itchy scaly
  scalp; brittle sparse hair; nail changes; thick discolored nails; excessive sweating; lesions on the genital
  skin; dermoscopy; skin biopsy of the epidermis and dermis; acantholysis; direct immunofluorescence; skin
  scraping; topical steroid cream
ophthalmology: >-
  blurred vision; blurry sight; loss of vision; sudden painless vision loss in one eye; gradual decline in
  vision; can't see well; reduced visual acuity; difficulty reading; distorted central vision; dark spot in my
  vision; floaters and flashes; curtain coming over the eye; night blindness; tunnel vision; halos around
  lights; glare when driving at night; poor color vision; double vision; eye pain; painful red eye; pain on
  moving the eye; bloodshot eye; photophobia; itchy watery eyes; sticky eye discharge; gritty dry eyes;
  tearing; something in my eye; eye injury; contact lens wearer; swollen eyelid; lump on the eyelid; drooping
  eyelid; bulging eye; proptosis; swelling around one eye; squint; crossed eyes; strabismus; nystagmus; white
  pupil; unequal pupils; afferent pupillary defect; cloudy cornea; corneal opacity or ulcer; conjunctival
  injection; spot on the conjunctiva or iris; lens opacity; dislocated lens; small or absent eye; high myopia;
  raised intraocular pressure; slit lamp with cells in the anterior chamber; fundus examination; retinal
  hemorrhages; retinal pigment changes; macular lesion; pale or swollen optic disc; optical coherence
  tomography; fluorescein angiography; electroretinogram; visual field defect; after eye surgery
ent_oral: >-
  earache; ear pain; pulling at the ear; ear discharge; blocked ear; itchy ear canal; hearing loss; going
  deaf; muffled hearing; ringing in the ears; tinnitus; room spinning when I turn my head; vertigo with
  hearing loss; swelling behind the ear; bulging eardrum; deformed outer ear; blocked nose; nasal obstruction;
  runny nose; nosebleed; epistaxis; loss of smell; facial pain and pressure with nasal discharge; postnasal
  drip; mass in the nose; sore throat; painful swallowing; swollen tonsils; muffled voice and drooling; cannot
  open the mouth; hoarse voice; lost my voice; stridor; noisy breathing; barking cough; lump in the throat;
  something stuck in the throat; snoring and mouth breathing; neck lump; neck swelling; midline neck mass that
  moves on swallowing; swelling in front of the ear; parotid swelling; swelling under the jaw when eating;
  mouth sores; mouth ulcer; white patch in the mouth; tongue lesion; sore or discolored tongue; swollen
  tongue; lesion on the palate; lip swelling or lump; swollen gums; gum overgrowth; toothache; loose teeth;
  abnormal or missing teeth; jaw pain and clicking; jaw swelling; bad breath; dry mouth; cleft palate;
  audiogram; otoscopy; laryngoscopy of the vocal cords; nasal endoscopy; CT of the sinuses or temporal bone;
  dental radiograph
orthopedics: >-
  knee pain; hip pain; shoulder pain; elbow pain; wrist pain; ankle pain; heel pain; foot pain; thumb or
  finger pain; neck pain; low back pain; hurt my back lifting; back pain shooting down the leg; thigh or groin
  pain with a limp; limping child; cannot bear weight; twisted my ankle; knee popped and gave way; knee
  locking; sports injury; pain after running; fell on an outstretched hand; broken bone; fracture; repeated
  fractures after minor injury; dislocated joint; leg shortened and rotated after a fall; cannot lift the arm;
  stiff shoulder; limited range of motion; joint pain worse with use and better with rest; crepitus; tendon
  pain; pain with repetitive movement; finger catches and locks; numb fingers at night; severe pain in a tense
  limb under a cast; bone pain; bony swelling; hard lump on a bone; swelling of a limb; curved spine;
  scoliosis; kyphosis; bowed legs; knock knees; limb deformity; short limbs; legs of different length; foot
  deformity; hip click in a baby; joint contractures; loose joints; waddling gait; chest wall deformity; joint
  replacement; X-ray with a fracture line; joint space narrowing and osteophytes; bone lesion with periosteal
  reaction; sclerotic bones; abnormal epiphyses and metaphyses; flattened vertebrae; MRI with a torn ligament;
  bulging disc
obstetrics_gynecology: >-
  pregnant; weeks of gestation; pregnant woman; gravida para; prenatal visit; antenatal ultrasound; fetal
  anomaly on ultrasound; fetal growth restriction; polyhydramnios; oligohydramnios; reduced fetal movements;
  bleeding in pregnancy; vomiting in early pregnancy; headache and high blood pressure in pregnancy; itching
  in pregnancy; contractions and labor; waters broke; placenta; heavy bleeding after delivery; fever after
  childbirth; postpartum; after a cesarean section; recurrent miscarriage; missed period; late period with
  lower abdominal pain; positive pregnancy test; heavy periods; painful periods; irregular periods;
  amenorrhea; has not had her first period; bleeding between periods; bleeding after sex; vaginal bleeding
  after menopause; spotting; hot flashes; cannot get pregnant; infertility; pelvic pain; sudden lower
  abdominal pain in a young woman; pelvic pressure and bloating; pelvic mass; pain during sex; dyspareunia;
  vaginal discharge; fishy odor; vaginal itching or dryness; vulvar itching; vulvar lump or lesion; bulge in
  the vagina; breast lump; breast pain; nipple discharge; red swollen breast while breastfeeding; nipple or
  breast skin change; contraception and intrauterine device; abnormal cervical smear; cervical motion
  tenderness; enlarged uterus; adnexal mass; ovarian cyst on transvaginal ultrasound; thickened endometrium;
  beta-hCG; CA-125; mammogram
genetics_pediatrics: >-
  developmental delay; delayed milestones; not yet walking or talking; speech delay; intellectual disability;
  learning difficulties; psychomotor retardation; developmental regression; floppy baby; hypotonia since
  birth; poor feeding in a newborn; failure to thrive; baby not gaining weight; growth retardation; short
  stature; overgrowth; low birth weight; born prematurely; admitted to neonatal intensive care; newborn;
  neonate; infant; my baby; toddler; baby crying inconsolably; newborn with jaundice; lethargic vomiting
  infant; child with fever and a rash; dysmorphic features; unusual facial appearance; coarse facial features;
  low-set ears; hypertelorism; flat nasal bridge; slanting palpebral fissures; micrognathia; high arched
  palate; cleft lip and palate; prominent forehead; microcephaly; macrocephaly; abnormal skull shape; webbed
  neck; extra fingers or toes; polydactyly; syndactyly; short fingers and clinodactyly; single palmar crease;
  limb malformation; multiple congenital anomalies; birth defects; present since birth; congenital
  malformation; fetal anomalies; tall with long fingers; hypermobile joints and stretchy skin; cafe au lait
  spots; premature aging; several organs affected since childhood; consanguineous parents; siblings similarly
  affected; runs in the family; previous sibling died in infancy; genetic counseling; abnormal newborn screen;
  karyotype; chromosomal microarray with a deletion; exome sequencing; pathogenic variant; homozygous
  mutation; de novo heterozygous variant
emergency_toxicology: >-
  overdose; took a whole bottle of pills; empty pill bottles nearby; swallowed something poisonous; child
  drank a household cleaner; accidental ingestion; swallowed a battery or coin; ate wild mushrooms or plants;
  pesticide exposure; chemical exposure; inhaled smoke or fumes; whole family has headaches with a faulty
  heater; exposure to lead or heavy metals; drank antifreeze or home-made spirits; intoxicated; drunk; took
  drugs at a party; needle marks; shaking and sweating after stopping alcohol; withdrawal; found unconscious;
  unresponsive; collapsed; coma; drowsy with pinpoint pupils and slow breathing; agitated with dilated pupils
  and hot dry skin; drooling, sweating and twitching; high fever and rigidity after a new drug; sudden
  confusion; adverse drug reaction; brought in by ambulance; hypotension and tachycardia; shock; cold and
  clammy; not breathing; choking; throat swelling after a sting or peanuts; car crash; motor vehicle
  collision; fall from a height; hit on the head; head injury; assault; stab wound; gunshot wound; blunt
  trauma; crush injury; deep cut and heavy bleeding; burn; scald; electric shock; nearly drowned; collapsed in
  the heat; exposed to freezing cold; ill after diving or at altitude; snake bite; spider bite or scorpion
  sting; animal bite; low Glasgow Coma Scale; high anion gap and osmolar gap; toxicology screen; toxic drug
  level; carboxyhemoglobin; given an antidote
radiology: >-
  imaging report; radiograph shows an opacity; X-ray findings; CT shows a mass; contrast-enhanced CT; computed
  tomography findings; CT of the chest, abdomen and pelvis; hypodense lesion; hyperdense lesion; arterial
  enhancement with washout; ring-enhancing lesion; MRI shows a lesion; magnetic resonance imaging findings; T2
  hyperintense signal; T1 hypointense; FLAIR; restricted diffusion; gadolinium enhancement; ultrasound shows a
  hypoechoic lesion; echogenic focus with acoustic shadowing; Doppler flow; well-circumscribed lesion;
  spiculated nodule; cystic lesion with septations; calcification; lucent or sclerotic lesion; filling defect;
  fat stranding; air-fluid level; mass effect and midline shift; ground-glass opacity; incidental finding on a
  scan; axial, coronal and sagittal images; compared with the prior study; PET with FDG uptake; bone scan;
  angiogram; mammogram; fluoroscopy
pathology: >-
  biopsy shows; histology; histopathological examination; microscopy of the specimen; hematoxylin and eosin
  sections; immunohistochemistry; cells stain positive for cytokeratin; positive for CD markers; S100, desmin
  and vimentin; Ki-67 index; atypical cells; pleomorphic hyperchromatic nuclei; prominent nucleoli; mitotic
  figures; spindle cells; small round blue cells; sheets and nests of cells; glandular architecture;
  eosinophilic cytoplasm; multinucleated giant cells; granulomas; necrosis; lymphocytic infiltrate; fibrous
  stroma; dysplasia; invasion of vessels; resection margins; gross specimen; frozen section; fine needle
  aspiration cytology; core biopsy; special stains; Congo red birefringence; PAS positive; inclusion bodies;
  electron microscopy; in situ hybridization; autopsy
surgery: >-
  acute abdomen; sudden severe abdominal pain; rigid abdomen; guarding and rebound tenderness; peritoneal
  signs; pain that moved from the navel to the right lower quadrant; right upper quadrant pain with a positive
  Murphy sign; left lower quadrant pain and fever; abdominal pain out of proportion to the examination;
  colicky pain, distension and vomiting; cannot pass stool or gas; bilious vomiting; absent or tinkling bowel
  sounds; tender irreducible lump in the groin; bulge that appears on coughing; pulsatile abdominal mass;
  palpable abdominal mass; painful perianal swelling; abscess needing drainage; rapidly spreading painful
  swelling with crepitus; gangrene; cold pulseless limb; stab or gunshot wound; blunt abdominal trauma;
  massive bleeding; fever and pain after an operation; wound has opened or is leaking; postoperative
  complication; previous laparotomy; breast lump; free air under the diaphragm; dilated bowel loops with a
  transition point; free fluid in the abdomen
