# What knowledge experts can ask: the HPO branches that each request reveals, or the kind of disease it identifies.
# Broad questions come before narrow ones.
past medical history: {reveals: [HP:0012759, HP:0001197, HP:0032101, HP:0002664]}
family history: {}
social history: {}
medications: {}
treatment history: {}
symptoms: {reveals: [HP:0025142]}
review of systems: {reveals: [HP:0025142, HP:0004370]}
physical examination: {reveals: [HP:0000152, HP:0001507, HP:0040064, HP:0001574, HP:0012638]}
vital signs: {reveals: [HP:0004370]}
neurological examination: {reveals: [HP:0012638]}
skin examination: {reveals: [HP:0001574]}
eye examination: {reveals: [HP:0000478]}
cardiovascular examination: {reveals: [HP:0001626]}
respiratory examination: {reveals: [HP:0002086]}
abdominal examination: {reveals: [HP:0025031]}
musculoskeletal examination: {reveals: [HP:0033127]}
pelvic examination: {reveals: [HP:0000078]}
laboratory tests: {reveals: [HP:0001939, HP:0001871]}
blood count: {reveals: [HP:0001877, HP:0011893, HP:0011873]}
blood smear: {reveals: [HP:0001877, HP:0001881]}
coagulation: {reveals: [HP:0001928]}
blood chemistry: {reveals: [HP:0003111, HP:0004360, HP:0011014, HP:0012211, HP:0002910]}
inflammatory markers: {reveals: [HP:0012649]}
muscle enzymes: {reveals: [HP:0040081]}
hormones: {reveals: [HP:0000818]}
autoantibodies: {reveals: [HP:0030057, HP:0005339]}
immunoglobulins: {reveals: [HP:0010701]}
metabolic screen: {reveals: [HP:0003112, HP:0012379]}
urinalysis: {reveals: [HP:0003110]}
lumbar puncture: {reveals: [HP:0002921]}
microbiology: {identifies: infectious}
imaging: {reveals: [HP:0012443, HP:0011842, HP:0002088, HP:0002012, HP:0002664]}
radiographs: {reveals: [HP:0011842]}
brain imaging: {reveals: [HP:0012443]}
chest imaging: {reveals: [HP:0002088]}
abdominal imaging: {reveals: [HP:0002012, HP:0012210]}
spine imaging: {reveals: [HP:0000925, HP:0002143]}
echocardiogram: {reveals: [HP:0001627]}
angiography: {reveals: [HP:0033353]}
endoscopy: {reveals: [HP:0012718]}
biopsy: {identifies: neoplastic}
bone marrow: {reveals: [HP:0005561]}
flow cytometry: {reveals: [HP:0001881]}
genetic testing: {identifies: hereditary}
gene sequencing: {identifies: hereditary}
cytogenetics: {reveals: [HP:0003220]}
ECG: {reveals: [HP:0030956]}
EEG: {reveals: [HP:0002353, HP:0001250]}
EMG: {reveals: [HP:0003457, HP:0003134, HP:0009830]}
pulmonary function: {reveals: [HP:0030878]}
audiometry: {reveals: [HP:0000364]}
