# Families of names that the drug dictionary lacks, splits or confuses. These entries go before its own.
# Model-written from general pharmacology. Each line gives the ingredients, and then their other names.

vitamins:
  vitamin a: [retinol]
  thiamine: [vitamin b1]
  riboflavin: [vitamin b2]
  niacin: [vitamin b3]
  pantothenic acid: [vitamin b5]
  pyridoxine: [vitamin b6]
  biotin: [vitamin b7]
  folic acid: [vitamin b9]
  vitamin b12: [cobalamin, cyanocobalamin, hydroxocobalamin, methylcobalamin]
  vitamin b complex: [vitamin b, b complex]
  ascorbic acid: [vitamin c]
  ergocalciferol: [vitamin d2]
  cholecalciferol: [vitamin d, vitamin d3, colecalciferol]
  vitamin e: [tocopherol, alfa tocopherol]
  phytonadione: [vitamin k, vitamin k1, phytomenadione]
  multivitamin: [multivitamins]

insulins:
  insulin: [insulin r, humulin r, novolin r, soluble insulin]
  insulin isophane: [isophane insulin, nph, nph insulin, insulin nph, insulin n, humulin n, novolin n]

clotting factors:
  factor 7: []
  factor 7a: []
  factor 8: [antihemophilic factor]
  factor 9: []

formulas and short forms:
  potassium chloride: [kcl]
  sodium chloride: [nacl, saline, normal saline]
  sodium bicarbonate: [nahco3]
  magnesium sulfate: [mgso4]
  calcium carbonate: [caco3]
  ferrous sulfate: [feso4, iron sulfate]
  aspirin: [asa]
  sulfamethoxazole/trimethoprim: [tmp-smx, smx-tmp]

brands of combinations:
  amoxicillin/clavulanic acid: [augmentin]
  acetaminophen/hydrocodone: [norco, vicodin]
  acetaminophen/oxycodone: [percocet]
  carbidopa/levodopa: [sinemet]

British and international names:
  amoxicillin/clavulanic acid: [co-amoxiclav]
  benserazide/levodopa: [co-beneldopa]
  carbidopa/levodopa: [co-careldopa]
  acetaminophen/codeine: [co-codamol]
  aspirin/codeine: [co-codaprin]
  acetaminophen/dihydrocodeine: [co-dydramol]
  sulfamethoxazole/trimethoprim: [co-trimoxazole]
  chlorpheniramine: [chlorphenamine]
  glucose: [dextrose]
  glycopyrrolate: [glycopyrronium]
  levalbuterol: [levosalbutamol]
  mesalamine: [mesalazine]
  methylene blue: [methylthioninium]
  niacinamide: [nicotinamide]
  ursodiol: [ursodeoxycholic acid]
  levothyroxine: [thyroxine]
  nitroglycerin: [glyceryl trinitrate, gtn]
  polyethylene glycol: [macrogol]
