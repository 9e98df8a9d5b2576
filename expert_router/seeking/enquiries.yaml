# What can be asked for, as a tree. A key lists the names of one thing, and its value holds the narrower ones.
# A name that starts with ! counts only in that letter case. After @ stands the site that the thing implies.
# A key that starts with = holds other names for the thing above it, at one site.
enquiries:
  history, anamnesis, interview:
    present illness, presenting illness, history of present illness, HPI, presenting complaint, history of presenting complaint, chief complaint, symptoms, onset, clinical course:
    review of systems, ROS, systems review, systemic enquiry, constitutional symptoms, B symptoms:
    past medical history, PMH, PMHx, medical history, past history, comorbidities, previous illnesses, prior diagnosis, previous diagnosis, medical conditions, medical problems, health problems, surgical history, operations, surgeries:
    medications, medication history, drug history, antibiotics, medicines, pills, regular drugs, meds, tablets, prescriptions, supplements, over the counter:
    allergies, allergic:
    treatment history, prior therapy, previous therapy, previous treatment, prior treatment:
    family history, FHx, family, relatives, parents, pedigree, consanguinity, siblings:
    social history, lifestyle, habits, living situation:
      smoking, smoke, smoker, tobacco, cigarettes, pack years:
      alcohol, drink, drinking:
      recreational drugs, illicit drugs, drug use, substance use:
      occupation, occupational history, job, living:
      travel, travel history, traveled, travelled, abroad, trip:
      exposures, exposure history, sick contacts, contacts, pets, animals:
      sexual history, sexually active, sexual partners:
      diet, dietary history, feeding:
    menstrual history, gynecological history, gynecologic history, obstetric history, periods, menses, last menstrual period, LMP:
    birth history, perinatal history, prenatal history, pregnancy history, delivery, born, birth:
    developmental history, milestones, development:
    immunizations, vaccinations, vaccines, vaccination history, vaccinated, immunized, shots, jabs:
    demographics, performance status, ECOG:
  examination, physical examination, exam, physical, examine, clinical examination, inspection, palpation, palpate, auscultation, auscultate, listen, percussion, percuss, inspect, signs:
    vital signs, vitals, observations, obs:
      blood pressure, BP, orthostatic:
      heart rate, pulse, HR:
      temperature, temp:
      respiratory rate, RR:
      oxygen saturation, SpO2, sats, pulse oximetry:
    growth, anthropometry, growth parameters, growth chart, weigh, height, BMI, head circumference, centiles:
    general appearance, general examination:
    reflexes, DTR, plantars, Babinski @nervous system:
    cranial nerves @nervous system:
    gait, coordination, cerebellar signs, Romberg @nervous system:
    power, strength, motor, tone @nervous system:
    sensation, sensory, vibration, proprioception, pinprick @nervous system:
    mental status, mental state, cognitive testing, cognitive assessment, MMSE, MoCA:
    fundoscopy, funduscopy, ophthalmoscopy, fundus, fundi, slit lamp, visual acuity, visual fields @eye:
    heart sounds, murmur, JVP @heart:
    breath sounds @lung:
    dermoscopy, dermatoscopy @skin:
  laboratory tests, laboratory, labs, lab, bloods, blood tests, blood work, bloodwork:
    blood count, complete blood count, full blood count, CBC, FBC, hemogram, blood cell count, hematology panel:
      hemoglobin, Hb, Hgb, hematocrit, Hct:
      white cell count, WBC, WCC, white blood cells, white cells, white count, leukocytes, leukocyte count:
      neutrophils, ANC:
      lymphocytes:
      eosinophils:
      platelets, platelet count, Plt, thrombocytes:
      MCV, mean corpuscular volume, mean cell volume, red cell indices:
    reticulocytes, retics, retic count:
    blood smear, blood film, peripheral smear, peripheral blood smear, thick film, thin film, thick smear, malaria smear, malaria film, PBS:
    coagulation, clotting, coags, coag, hemostasis:
      prothrombin time, !PT, INR:
      partial thromboplastin time, PTT, aPTT:
      fibrinogen:
      D dimer:
    chemistry, biochemistry, metabolic panel, BMP, CMP, chem 7:
      renal function, kidney function, renal panel, renal profile, RFT, U E, U Es, UEC, urea and electrolytes:
        creatinine, !Cr, eGFR, GFR:
        urea, BUN, blood urea nitrogen:
        electrolytes, lytes:
          sodium, !Na:
          potassium, !K:
          chloride, !Cl:
          bicarbonate, HCO3:
      minerals, bone profile:
        calcium, !Ca:
        phosphate, phosphorus:
        magnesium, !Mg:
      liver function, LFT, liver enzymes, liver tests, liver panel, hepatic panel, liver profile, liver biochemistry:
        transaminases, aminotransferases, alanine aminotransferase, ALT, AST, SGPT, SGOT:
        alkaline phosphatase, ALP, alk phos:
        GGT, gamma GT, gamma glutamyl transferase:
        bilirubin, bili:
        albumin:
      glucose, blood sugar, glycemia:
    HbA1c, A1c, hemoglobin A1c, glycated hemoglobin:
    inflammatory markers, inflammatory biomarkers, acute phase reactants, markers of inflammation:
      CRP, C reactive protein:
      ESR, sedimentation rate, sed rate, erythrocyte sedimentation rate:
      procalcitonin, PCT:
    cardiac markers, cardiac enzymes, cardiac biomarkers:
      troponin, trop, TnI, TnT:
      BNP, proBNP, natriuretic peptide:
    muscle enzymes:
      creatine kinase, CK, CPK, creatine phosphokinase:
      aldolase:
    pancreatic enzymes:
      lipase:
      amylase:
    hemolysis screen, hemolysis markers, hemolysis labs, hemolysis panel:
      LDH, lactate dehydrogenase:
      haptoglobin:
      Coombs, antiglobulin test, DAT:
    uric acid, urate:
    lipids, lipid panel, lipid profile:
      cholesterol, LDL, HDL:
      triglycerides:
    hematinics:
      iron studies, iron panel:
        ferritin:
        iron, transferrin, TIBC, TSAT:
      B12, cobalamin:
      folate, folic acid:
    vitamin D, hydroxyvitamin D:
    blood gas, gas, ABG, VBG, acid base:
      lactate, lactic acid:
    osmolality, osmolarity:
    hormones, hormonal, endocrine tests, endocrine workup, hormone profile, pituitary profile, pituitary function:
      thyroid function, TFT, thyroid panel, thyroid hormones, thyroid tests:
        TSH, thyroid stimulating hormone, thyrotropin:
        T4, fT4, thyroxine, T3, fT3:
      cortisol:
      dexamethasone suppression, dex suppression:
      ACTH stimulation, Synacthen, cosyntropin:
      ACTH, corticotropin, adrenocorticotropic hormone:
      renin, aldosterone:
      metanephrines, catecholamines, normetanephrine:
      PTH, parathyroid hormone:
      prolactin:
      growth hormone, IGF 1, IGF1:
      sex hormones, reproductive hormones:
        gonadotropins, LH, FSH, luteinizing hormone, follicle stimulating hormone:
        androgens, testosterone, DHEAS:
        estradiol, estrogen:
      insulin, C peptide:
    pregnancy test, hCG, bhCG, chorionic gonadotropin:
    antibodies, Ab, Abs, autoantibodies, autoimmune screen, autoimmune panel, autoimmune serology, autoimmune workup, immunology:
      ANA, antinuclear antibodies, anti nuclear antibodies:
      dsDNA, double stranded DNA:
      ENA, extractable nuclear antigens:
      ANCA, antineutrophil cytoplasmic antibodies, PR3:
      rheumatoid factor, !RF:
      CCP, ACPA, citrullinated:
      antiphospholipid, anticardiolipin, lupus anticoagulant:
      transglutaminase, tTG, celiac serology, celiac screen:
      acetylcholine receptor, AChR:
      AMA, antimitochondrial, mitochondrial antibodies:
      ASMA, smooth muscle antibodies:
      thyroid antibodies, TPO, thyroid peroxidase:
      GBM, glomerular basement membrane:
    complement, C3, C4, CH50:
    immunoglobulins:
      IgG:
      IgA:
      IgM:
      IgE:
    electrophoresis, SPEP, immunofixation, paraprotein, light chains, myeloma screen:
    tumor markers:
      PSA, prostate specific antigen:
      AFP, fetoprotein:
      CEA, carcinoembryonic antigen:
      CA 125, CA125:
      CA 19 9, CA19:
    metabolic screen, metabolic workup, metabolic testing, metabolic studies, newborn screening:
      amino acids:
      organic acids:
      acylcarnitines, carnitine:
      ammonia:
      enzyme assay, enzyme activity, enzymatic activity, enzyme analysis:
    toxicology, drug screen, tox screen:
    urinalysis, urine analysis, urine tests, urine studies, !UA, dipstick, urine dip, urine microscopy, urine sediment @urine:
    proteinuria, protein creatinine ratio, albumin creatinine ratio, uPCR, uACR, ACR @urine:
    lumbar puncture, LP, spinal tap, CSF, cerebrospinal fluid, spinal fluid @csf:
    stool tests, stool studies, calprotectin, occult blood, ova and parasites @stool:
    arthrocentesis, joint aspiration, joint aspirate, synovial fluid analysis @joint fluid:
    thoracentesis, paracentesis, pleural tap, ascitic tap, fluid analysis @effusion:
    microbiology, infectious workup, infection screen, infection screening, septic screen, sepsis workup:
      cultures, cultured, Gram stain, swab, MC S, sensitivities:
      serology, serologies, serologic, serological, viral screen, viral panel:
        HIV:
        hepatitis serology, hepatitis panel, hepatitis B, hepatitis C, hep B, hep C, hepatitis screen, viral hepatitis, HBV, HCV, HBsAg:
        syphilis, RPR, VDRL, treponemal:
        EBV, Epstein Barr, monospot:
        CMV, cytomegalovirus:
      acid fast, AFB, tuberculin, Mantoux, IGRA, QuantiFERON, interferon gamma release, !TB:
      PCR, NAAT, polymerase chain reaction:
  imaging, radiology, scan, neuroimaging, radiological, radiologic:
    radiograph, radiography, radiographic, X ray, xray, plain film, XR, roentgenogram:
      =CXR, chest film @chest:
      =AXR, KUB @abdomen:
      =skeletal survey @bone:
    CT, computed tomography, computerized tomography, CAT scan, CT scan:
      =HRCT, CTPA @chest:
      =CTAP @abdomen:
    MRI, magnetic resonance, magnetic resonance imaging, !MR, MRI scan, MRT:
      =MRCP @liver:
    ultrasound, ultrasonography, sonography, sonogram, !US, USS, Doppler, duplex, ultrasound scan:
      echocardiogram, echocardiography, echo, TTE, TEE, !TOE @heart:
      =TVUS, TVS @pelvis:
    angiography, angiogram, CTA, MRA, catheterization, cath, venography:
    PET CT, !PET, FDG, positron emission tomography, PET scan:
    scintigraphy, bone scan, uptake scan, radionuclide, nuclear scan, SPECT, isotope scan:
    mammogram, mammography @breast:
    barium, contrast study, fluoroscopy, esophagram:
    DXA, DEXA, bone density, densitometry, bone mineral density:
    OCT, optical coherence tomography @eye:
  endoscopy:
    gastroscopy, EGD, OGD, upper endoscopy, upper GI endoscopy, esophagogastroduodenoscopy:
    colonoscopy, sigmoidoscopy, ileocolonoscopy, lower GI endoscopy:
    bronchoscopy, bronchoalveolar lavage, BAL:
    cystoscopy:
    laparoscopy:
    hysteroscopy:
    laryngoscopy:
  biopsy, histology, histopathology, histopathological, histopathologic, histological, histologic, pathology, pathological examination, autopsy, tissue sample:
    bone marrow, marrow, trephine @marrow:
    immunohistochemistry, IHC, immunohistochemical, immunostaining, immunofluorescence:
    electron microscopy:
    cytology, fine needle aspiration, FNA, Pap smear, cervical smear:
  flow cytometry, immunophenotyping, immunophenotype:
  genetic testing, genetic, genetics, gene, genomic, molecular testing, molecular, DNA, mutation, genotyping:
    sequencing, exome, WES, WGS, NGS, genome, gene panel, Sanger:
    cytogenetics, cytogenetic, chromosomes, chromosomal, chromosome analysis:
      karyotype, karyotyping:
      FISH, situ hybridization:
      microarray, array CGH, aCGH, CMA, SNP array, MLPA:
    residual disease, MRD, chimerism:
  function tests, electrophysiology, neurophysiology:
    ECG, EKG, electrocardiogram, electrocardiography, 12 lead:
    Holter, ambulatory ECG, telemetry, event monitor:
    stress test, exercise test, treadmill:
    EEG, electroencephalogram, electroencephalography:
    EMG, electromyography, electromyogram, nerve conduction, NCS, electrodiagnostic, repetitive nerve stimulation:
    evoked potentials, VEP:
    ERG, electroretinogram, electroretinography:
    pulmonary function, PFT, spirometry, FVC, FEV1, vital capacity, peak flow, DLCO, diffusing capacity, gas transfer:
    audiometry, audiogram, hearing test, audiology, hearing assessment:
    sleep study, polysomnography:
sites:
  head, cranial, skull:
    brain, cerebral, intracranial, neuroimaging:
      pituitary, sella:
    eye, ophthalmic, ophthalmologic, ophthalmological, orbit, retina:
    ear, ENT, HEENT, throat, nose, sinus, mouth, oral, pharynx, nasopharyngeal:
    face, dysmorphic, dysmorphology, craniofacial:
  neck:
    thyroid:
    carotid:
  chest, thorax, thoracic, cardiopulmonary:
    heart, cardiovascular, coronary, precordium, precordial, transthoracic, endomyocardial:
    lung, respiratory, sputum:
  breast:
  abdomen, belly, tummy, ascites, gastrointestinal, GI, abdo:
    liver, hepatomegaly, hepatosplenomegaly, gallbladder, biliary, hepatobiliary, RUQ, right upper quadrant:
    spleen, splenomegaly:
    pancreas:
    kidney, urinary tract, bladder:
    adrenal:
    stomach, duodenum, duodenal, esophagus:
    intestine, colon, rectum, ileum, ileal:
  pelvis, genital, genitourinary, genitalia, transvaginal, gynecological, gynecologic, speculum, bimanual:
    uterus, ovary, endometrial, cervix, vagina:
    testis, scrotum, scrotal, prostate:
  nervous system, neurological, neurologic, neuro, nerve:
  musculoskeletal, MSK, limbs, extremities:
    spine, spinal, vertebral, lumbar, back:
    bone, skeletal, skeleton:
    muscle:
    joint:
    arm, shoulder, elbow, humerus:
    hand, wrist, finger:
    hip:
    leg, knee, thigh, calf, femur, tibia:
    foot, ankle:
  skin, dermatological, dermatologic, rash, punch, nails, fingernails:
  lymph nodes, nodes, lymphadenopathy, lymphatic:
  marrow:
  artery, vein, vascular, aorta:
specimens:
  blood, serum, plasma:
  urine:
  csf, cerebrospinal fluid, spinal fluid:
  stool, fecal, feces:
  sputum:
  joint fluid, synovial fluid:
  effusion, pleural fluid, ascitic fluid:
