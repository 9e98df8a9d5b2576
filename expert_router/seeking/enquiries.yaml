# What can be asked for, as a tree. A key lists the names of one thing, and its value holds the narrower ones.
# A name that starts with ! counts only in that letter case. After @ stands the site that the thing implies.
# A key that starts with = holds other names for the thing above it, at one site.
enquiries:
  history, anamnesis, interview:
    present illness, presenting illness, history of present illness, HPI, presenting complaint, history of presenting complaint, chief complaint, symptoms, onset, clinical course:
    review of systems, ROS, systems review, systemic enquiry, constitutional symptoms, B symptoms, weight loss, lost weight, night sweats, appetite:
    past medical history, PMH, PMHx, medical history, past history, comorbidities, previous illnesses, prior diagnosis, previous diagnosis, medical conditions, medical problems, health problems, surgical history, PSH, operations, surgeries:
    medications, medication history, DHx, herbal, remedies, drug history, antibiotics, medicines, pills, regular drugs, meds, tablets, prescriptions, supplements, over the counter:
    allergies, allergic:
    treatment history, prior therapy, previous therapy, previous treatment, prior treatment:
    family history, FHx, family, relatives, parents, related by blood, run in family, pedigree, consanguinity, siblings:
    social history, lifestyle, habits, living situation:
      smoking, smoke, smoker, tobacco, cigarettes, pack years:
      alcohol, EtOH use, drink, drinking:
      recreational drugs, illicit drugs, drug use, substance use:
      occupation, occupational history, job, living, workplace:
      travel, travel history, traveled, travelled, abroad, trip:
      exposures, exposure history, sick contacts, contacts, pets, animals, birds, hobbies, ticks:
      sexual history, sex life, sexually active, sexual partners:
      diet, dietary history, feeding, feeds, eat, eating:
    menstrual history, menstrual cycle, menarche, contraception, miscarriages, pregnancies, gynecological history, gynecologic history, obstetric history, periods, menses, last menstrual period, LMP:
    birth history, perinatal history, prenatal history, pregnancy history, delivery, delivered, born, birth, antenatal history, Apgar:
    developmental history, milestones, development:
    immunizations, vaccinations, vaccines, vaccination history, vaccinated, immunized, shots, jabs:
    urinary symptoms, waterworks, bladder function, bladder and bowel, incontinence, passing urine, passing water, micturition, LUTS:
    bowel habit, bowel function, bowels:
    demographics, performance status, ECOG:
  examination, physical examination, exam, physical, examine, clinical examination, inspection, palpation, palpate, auscultation, auscultate, listen, percussion, percuss, inspect, signs:
    vital signs, vitals, observations, obs:
      blood pressure, BP, orthostatic, orthostatics, postural:
      heart rate, pulse, HR:
      temperature, temp:
      respiratory rate, RR:
      oxygen saturation, SpO2, sats, pulse oximetry:
    growth, anthropometry, growth parameters, growth chart, weigh, weight, height, BMI, head circumference, centiles:
    general appearance, general examination:
    reflexes, DTR, plantars, Babinski @nervous system:
    cranial nerves, !CN @nervous system:
    gait, walk, Gowers, coordination, cerebellar signs, Romberg @nervous system:
    power, strength, motor, tone @nervous system:
    sensation, sensory, vibration, proprioception, pinprick @nervous system:
    mental status, mental state, cognitive testing, cognitive assessment, MMSE, MoCA:
    fundoscopy, funduscopy, ophthalmoscopy, fundus, fundi, optic discs, papilledema, red reflex @eye:
    slit lamp, anterior segment, biomicroscopy @eye:
    visual acuity, Snellen, !VA @eye:
    visual fields, perimetry, confrontation, hemianopia @eye:
    pupils, pupillary, RAPD, swinging flashlight @eye:
    eye movements, extraocular movements, EOM, nystagmus @eye:
    intraocular pressure, tonometry, IOP @eye:
    otoscopy, otoscopic, eardrum, tympanic membrane, ear canal @ear:
    tuning fork, Rinne, Weber @ear:
    Dix Hallpike, HINTS, head impulse @ear:
    rectal examination, DRE, !PR, digital rectal, per rectum @intestine:
    =speculum, bimanual, !PV @pelvis:
    =bowel sounds, organomegaly, shifting dullness, guarding, rebound, Murphy @abdomen:
    peripheral pulses, pulses, dorsalis pedis, neurovascular, capillary refill, CRT, perfusion, bruits:
    ankle brachial index, ABPI, ABI, ankle brachial pressure index:
    range of motion, range of movement, !ROM @musculoskeletal:
    meningism, neck stiffness, nuchal rigidity, Kernig, Brudzinski, meningeal signs:
    consciousness, GCS, Glasgow coma scale, AVPU:
    hydration, volume status, fluid status, edema:
    fundal height, symphysis fundal height, Leopold:
    Tanner, pubertal staging:
    fontanelle:
    heart sounds, murmur, JVP, jugular venous pressure @heart:
    breath sounds, crackles, wheeze @lung:
    dermoscopy, dermatoscopy @skin:
  laboratory tests, laboratory, labs, lab, bloods, blood tests, blood work, bloodwork:
    blood count, complete blood count, full blood count, CBC, FBC, hemogram, blood cell count, hematology panel:
      hemoglobin, Hb, Hgb, H H, hematocrit, Hct:
      white cell count, WBC, WCC, white blood cells, white cells, white count, leukocytes, leukocyte count:
      neutrophils, ANC:
      lymphocytes:
      monocytes:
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
      thrombin time:
      mixing study:
      factor assay, factor VIII, factor IX, clotting factors, coagulation factors:
      von Willebrand, vWF:
    thrombophilia screen, thrombophilia, hypercoagulable workup, protein C, protein S, antithrombin, Leiden:
    blood group, blood type, ABO, Rh, RhD, rhesus, crossmatch, cross match, type and screen, group and save, group and screen, G S:
    hemoglobin electrophoresis, Hb electrophoresis, hemoglobinopathy screen, sickle screen, HPLC:
    G6PD, glucose 6 phosphate dehydrogenase:
    erythropoietin, EPO:
    chemistry, chem, biochemistry, metabolic panel, BMP, CMP, chem 7:
      renal function, kidney function, renal panel, renal profile, RFT, U E, U Es, UEC, urea and electrolytes:
        creatinine, !Cr, eGFR, GFR:
        urea, BUN, blood urea nitrogen:
        electrolytes, lytes:
          sodium, !Na:
          potassium, !K:
          chloride, !Cl:
          bicarbonate, bicarb, HCO3:
          anion gap:
      minerals, bone profile:
        calcium, !Ca:
        phosphate, phosphorus, phos, PO4:
        magnesium, !Mg:
      liver function, LFT, liver enzymes, liver tests, liver panel, hepatic panel, liver profile, liver biochemistry:
        transaminases, aminotransferases, alanine aminotransferase, aspartate aminotransferase, ALT, AST, SGPT, SGOT:
        alkaline phosphatase, ALP, alk phos:
        GGT, gamma GT, gamma glutamyl transferase:
        bilirubin, bili, SBR:
        albumin:
      glucose, blood sugar, sugar, glycemia, fingerstick, BGL, CBG, !BM:
    HbA1c, A1c, hemoglobin A1c, glycated hemoglobin, glycosylated hemoglobin, glycohemoglobin:
    inflammatory markers, inflammatory biomarkers, acute phase reactants, markers of inflammation:
      CRP, C reactive protein:
      ESR, sedimentation rate, sed rate, erythrocyte sedimentation rate:
      procalcitonin, PCT:
    cardiac markers, cardiac enzymes, cardiac biomarkers:
      troponin, trop, TnI, TnT, cTn, cTnI, cTnT, hsTn, hsTnT, hsTnI:
      BNP, proBNP, natriuretic peptide:
    muscle enzymes:
      creatine kinase, CK, CPK, creatine phosphokinase:
      aldolase:
      myoglobin:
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
        iron, Fe, transferrin, TIBC, TSAT:
      B12, cobalamin:
      folate, folic acid:
    vitamin D, vit D, hydroxyvitamin D, calcidiol:
    blood gas, gas, ABG, VBG, acid base:
      lactate, lactic acid:
      carboxyhemoglobin, COHb, carbon monoxide, methemoglobin, co oximetry:
    osmolality, osmolarity, osm, osmolar gap:
    glucose tolerance, OGTT, GTT:
    ketones, hydroxybutyrate, BHB, BOHB:
    ceruloplasmin:
    copper, Cu:
    zinc, Zn:
    lead level, blood lead:
    antitrypsin, A1AT, AAT:
    angiotensin converting enzyme, ACE:
    tryptase:
    bile acids:
    homocysteine:
    methylmalonic acid, MMA, methylmalonate:
    thiamine, B1:
    cryoglobulins:
    porphyrins, porphobilinogen, PBG, porphyria screen:
    sweat test, sweat chloride:
    oxidative burst, DHR, dihydrorhodamine, NBT, nitroblue tetrazolium:
    C1 inhibitor, C1 esterase inhibitor, C1 INH:
    semen analysis, sperm count:
    hormones, hormonal, endocrine tests, endocrine workup, hormone profile, pituitary profile, pituitary function:
      thyroid function, TFT, thyroid panel, thyroid hormones, thyroid tests:
        TSH, thyroid stimulating hormone, thyrotropin:
        T4, fT4, thyroxine, T3, fT3:
      cortisol, UFC:
      progesterone:
      hydroxyprogesterone, OHP, 17OHP:
      AMH, anti Mullerian hormone:
      calcitonin:
      gastrin:
      chromogranin, HIAA:
      ADH, vasopressin, copeptin, water deprivation:
      dexamethasone suppression, dex suppression:
      ACTH stimulation, Synacthen, cosyntropin:
      ACTH, corticotropin, adrenocorticotropic hormone:
      renin, aldosterone, ARR:
      metanephrines, catecholamines, normetanephrine:
      PTH, parathyroid hormone:
      prolactin:
      growth hormone, IGF 1, IGF1:
      sex hormones, reproductive hormones:
        gonadotropins, LH, FSH, luteinizing hormone, follicle stimulating hormone:
        androgens, testosterone, DHEAS:
        estradiol, estrogen:
      insulin, C peptide:
    pregnancy test, hCG, bhCG, UPT, chorionic gonadotropin:
    antibodies, Ab, Abs, autoantibodies, autoimmune screen, autoimmune panel, autoimmune serology, autoimmune workup, immunology:
      ANA, antinuclear antibodies, anti nuclear antibodies:
      dsDNA, double stranded DNA:
      ENA, extractable nuclear antigens, !Ro, SSA, SSB:
      ANCA, cANCA, pANCA, antineutrophil cytoplasmic antibodies, PR3, vasculitis screen:
      rheumatoid factor, !RF:
      CCP, ACPA, citrullinated:
      antiphospholipid, aPL, APS, anticardiolipin, lupus anticoagulant:
      transglutaminase, tTG, celiac, endomysial:
      acetylcholine receptor, AChR:
      AMA, antimitochondrial, mitochondrial antibodies:
      ASMA, smooth muscle antibodies:
      thyroid antibodies, TPO, thyroid peroxidase:
      TRAb, TSH receptor, TSI:
      aquaporin, AQP4, NMO:
      PLA2R, phospholipase A2 receptor:
      MuSK, muscle specific kinase:
      VGCC, calcium channel:
      NMDA, NMDAR:
      paraneoplastic, onconeural:
      myositis, Jo 1, antisynthetase:
      GAD, GAD65, islet, glutamic acid decarboxylase:
      ganglioside, GQ1b, GM1:
      intrinsic factor, parietal cell:
      antistreptolysin, ASO, ASOT, DNase B:
      precipitins, avian:
      GBM, glomerular basement membrane:
    complement, C3, C4, CH50:
    immunoglobulins, Igs:
      IgG:
      IgA:
      IgM:
      IgE, RAST:
      IgG4:
    electrophoresis, SPEP, UPEP, SFLC, FLC, Bence Jones, M protein, M spike, immunofixation, paraprotein, light chains, myeloma screen:
    tumor markers:
      PSA, prostate specific antigen:
      AFP, fetoprotein:
      CEA, carcinoembryonic antigen:
      CA 125, CA125:
      CA 19 9, CA19:
    metabolic screen, metabolic workup, metabolic testing, metabolic studies:
      newborn screening, newborn screen, blood spot, heel prick, Guthrie:
      amino acids, PAA:
      organic acids, UOA:
      orotic acid, orotate:
      very long chain fatty, VLCFA:
      glycosaminoglycans, GAG, mucopolysaccharides:
      acylcarnitines, carnitine:
      ammonia, NH3, NH4:
      enzyme assay, enzyme activity, enzymatic activity, enzyme analysis:
    toxicology, drug screen, tox, Utox, UDS, drugs of abuse:
    salicylate, aspirin level:
    paracetamol, acetaminophen, APAP, Tylenol:
    ethanol, EtOH, blood alcohol, alcohol level:
    urinalysis, urine analysis, urine tests, urine studies, !UA, dipstick, urine dip, dip urine, dip, casts, urine microscopy, urine sediment @urine:
    proteinuria, urine protein, urinary protein, protein creatinine ratio, albumin creatinine ratio, uPCR, uACR, ACR @urine:
    lumbar puncture, LP, spinal tap, CSF, cerebrospinal fluid, spinal fluid, oligoclonal bands, opening pressure, xanthochromia @csf:
    stool tests, stool studies @stool:
      calprotectin @stool:
      occult blood, FOBT, !FIT, guaiac @stool:
      ova and parasites, O P, ova cysts and parasites, OCP @stool:
      elastase @stool:
    arthrocentesis, joint aspiration, joint aspirate, synovial fluid analysis @joint fluid:
    thoracentesis, paracentesis, pleural tap, ascitic tap, fluid analysis @effusion:
    microbiology, infectious workup, infection screen, infection screening, septic screen, sepsis workup:
      cultures, cultured, Gram stain, swab, MC S, C S, Cx, sensitivities:
        =BCx @blood:
        =MSU, UCx @urine:
      difficile, C diff:
      pylori, urea breath:
      KOH, potassium hydroxide, scrapings, mycology:
      galactomannan, glucan:
      cryptococcal antigen, CrAg:
      chlamydia, gonorrhea, STI, STD:
      serology, serologies, serologic, serological, viral screen, viral panel:
        HIV:
        hepatitis serology, hepatitis panel, hepatitis B, hepatitis C, hep B, hep C, HAV, HEV, hepatitis screen, viral hepatitis, HBV, HCV, HBsAg:
        syphilis, RPR, VDRL, treponemal:
        EBV, Epstein Barr, monospot:
        Lyme, Borrelia:
        TORCH, toxoplasma:
        CMV, cytomegalovirus:
      acid fast, AFB, Ziehl, GeneXpert, Xpert, tuberculosis, PPD, tuberculin, Mantoux, IGRA, QuantiFERON, interferon gamma release, !TB:
      PCR, NAAT, polymerase chain reaction:
  imaging, radiology, scan, neuroimaging, radiological, radiologic:
    radiograph, radiography, radiographic, X ray, xray, plain film, XR, roentgenogram:
      =CXR, chest film @chest:
      =AXR, KUB @abdomen:
      =skeletal survey, babygram @bone:
    CT, computed tomography, computerized tomography, CAT scan, CT scan:
      =HRCT, CTPA @chest:
      =CTAP @abdomen:
      =CTKUB, CTU, urogram @kidney:
      =CTH, CTB @head:
    MRI, magnetic resonance, magnetic resonance imaging, !MR, MRI scan, MRT:
      =MRCP, magnetic resonance cholangiopancreatography @liver:
      =CMR @heart:
    ultrasound, ultrasonography, sonography, sonogram, !US, USS, Doppler, duplex, ultrasound scan:
      echocardiogram, echocardiography, echo, ejection fraction, LVEF, TTE, TEE, !TOE @heart:
      =TVUS, TVS @pelvis:
      =anomaly scan, growth scan, dating scan @uterus:
      =!FAST, eFAST, !AUS @abdomen:
      elastography, FibroScan, liver stiffness @liver:
      bladder scan, postvoid residual, post void residual, PVR @kidney:
    angiography, angiogram, angio, arteriography, CTA, MRA, MRV, DSA, venography, venogram:
      =catheterization, cath, RHC, LHC @heart:
      fluorescein angiography, fluorescein angiogram, FFA @eye:
    PET CT, !PET, FDG, positron emission tomography, PET scan, DOTATATE, PSMA, somatostatin receptor:
    scintigraphy, bone scan, uptake scan, radionuclide, nuclear scan, nuclear medicine, renogram, SPECT, isotope scan, sestamibi, MIBI, MIBG, DMSA, MAG3, HIDA, PYP, DPD, V Q, VQ, ventilation perfusion, RAIU:
    mammogram, mammography @breast:
    barium, contrast study, fluoroscopy, esophagram, swallow study, contrast enema, upper GI series:
    cystogram, cystourethrogram, VCUG, MCUG @kidney:
    hysterosalpingogram, HSG @uterus:
    DXA, DEXA, bone density, densitometry, bone mineral density:
    OCT, optical coherence tomography @eye:
  endoscopy, scope:
    gastroscopy, EGD, OGD, upper endoscopy, upper GI endoscopy, upper gastrointestinal endoscopy, esophagogastroduodenoscopy:
    colonoscopy, sigmoidoscopy, ileocolonoscopy, lower GI endoscopy:
    bronchoscopy, bronchoalveolar lavage, BAL:
    cystoscopy:
    laparoscopy:
    hysteroscopy:
    laryngoscopy, nasendoscopy, nasoendoscopy, nasal endoscopy, nasopharyngoscopy, FNE:
    ERCP, retrograde cholangiopancreatography:
    capsule endoscopy:
    colposcopy:
    arthroscopy:
  biopsy, Bx, histo, histology, histopathology, histopathological, histopathologic, histological, histologic, pathology, pathological examination, autopsy, tissue sample:
    bone marrow, marrow, trephine, BMA, BMAT, BMBx @marrow:
    immunohistochemistry, IHC, immunohistochemical, immunostaining, Congo red:
    immunofluorescence, DIF:
    electron microscopy, !EM, ultrastructure:
    cytology, cytological, fine needle aspiration, fine needle aspirate, FNA, FNAC, Pap smear, cervical smear:
  flow cytometry, immunophenotyping, immunophenotype:
    lymphocyte subsets, CD4, T cell subsets, T cell count:
  genetic testing, genetic, genetics, gene, genomic, molecular testing, molecular, DNA, mutation, genotyping, genotype, variant, germline:
    sequencing, exome, WES, WGS, NGS, genome, gene panel, Sanger:
    cytogenetics, cytogenetic, chromosomes, chromosomal, chromosome analysis:
      karyotype, karyotyping:
      FISH, situ hybridization:
      microarray, array CGH, aCGH, CMA, SNP array, MLPA:
    HLA, tissue typing:
    amniocentesis, chorionic villus sampling, NIPT:
    residual disease, MRD, chimerism:
  function tests, electrophysiology, neurophysiology:
    ECG, EKG, QTc, QT interval, electrocardiogram, electrocardiography, 12 lead:
    Holter, ambulatory ECG, telemetry, event monitor, 24 hour tape, loop recorder, ambulatory monitoring, rhythm monitoring:
    tilt table, tilt test:
    six minute walk, 6 minute walk, 6MWT, walk test:
    cardiotocography, cardiotocograph, CTG, nonstress test, non stress test, NST, fetal heart:
    urodynamics, uroflowmetry, flow rate, cystometry:
    manometry:
    skin prick, prick test, patch test, patch testing, allergy testing:
    exhaled nitric oxide, FeNO, nasal nitric oxide:
    tympanometry, tympanogram, impedance:
    stress test, exercise test, treadmill:
    EEG, electroencephalogram, electroencephalography:
    EMG, RNS, SFEMG, NCV, electromyography, electromyogram, nerve conduction, NCS, electrodiagnostic, repetitive nerve stimulation:
    evoked potentials, VEP:
    ERG, electroretinogram, electroretinography:
    pulmonary function, PFT, spirometry, lung volumes, PEFR, FVC, FEV1, vital capacity, peak flow, DLCO, diffusing capacity, gas transfer:
    audiometry, audiogram, PTA, ABR, OAE, otoacoustic, hearing test, audiology, hearing assessment:
    sleep study, polysomnography, PSG:
sites:
  head, cranial, skull:
    brain, cerebral, intracranial, neuroimaging:
      pituitary, sella:
    eye, ophthalmic, ophthalmologic, ophthalmological, orbit, retina:
    ENT, HEENT:
      ear, temporal bone, petrous, mastoid, auditory:
      nose, sinus, nasopharyngeal, paranasal:
      throat, mouth, oral, pharynx, oropharynx, tonsils, tongue, larynx:
    face, dysmorphic, dysmorphology, craniofacial:
  neck:
    thyroid:
    carotid:
  chest, thorax, thoracic, cardiopulmonary:
    heart, cardiovascular, coronary, precordium, precordial, transthoracic, endomyocardial:
    lung, respiratory, sputum, pleura, pleural, bronchial, bronchi, lobe, ground glass:
  breast:
  abdomen, belly, tummy, ascites, gastrointestinal, GI, abdo:
    liver, hepatomegaly, hepatosplenomegaly, gallbladder, biliary, hepatobiliary, RUQ, right upper quadrant:
    spleen, splenomegaly:
    pancreas:
    kidney, urinary tract, bladder, ureter, KUB:
    adrenal:
    stomach, duodenum, duodenal, esophagus:
    intestine, colon, rectum, ileum, ileal:
  pelvis, genital, genitourinary, genitalia, transvaginal, gynecological, gynecologic, speculum, bimanual:
    uterus, obstetric, fetal, ovary, endometrial, cervix, vagina:
    testis, scrotum, scrotal, prostate:
  nervous system, neurological, neurologic, neuro, nerve:
  musculoskeletal, MSK:
    spine, spinal, vertebral, lumbar, back:
    bone, skeletal, skeleton:
    muscle, deltoid, quadriceps, biceps, vastus:
    joint:
    limbs, extremities:
      arm, upper limb, shoulder, elbow, humerus, forearm:
      hand, wrist, finger:
      hip:
      leg, lower limb, knee, thigh, calf, femur, tibia:
      foot, ankle, toe:
  skin, dermatological, dermatologic, rash, punch, nails, fingernails:
  lymph nodes, nodes, lymphadenopathy, lymphatic:
  marrow:
  artery, vein, vascular, aorta:
  wound, ulcer, blister, pus, abscess:
specimens:
  blood, serum, plasma:
  urine:
  csf, cerebrospinal fluid, spinal fluid:
  stool, fecal, feces:
  sputum:
  joint fluid, synovial fluid:
  effusion, pleural fluid, ascitic fluid:
