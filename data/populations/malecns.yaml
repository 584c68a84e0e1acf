# The populations of MaleCNS 1.0 that FlyBrain's assays use, with the counts that it found. We have not had the data,
# so these have been tried only on a made-up graph with the same labels.

left_fore_anterior: { superclass: vnc_motor, somaSide: L, somaNeuromere: T1, exitNerve: VProN, type: Sternal anterior rotator MN, count: 2 }
left_fore_posterior: { superclass: vnc_motor, somaSide: L, somaNeuromere: T1, exitNerve: ProAN, type: Sternal posterior rotator MN, count: 4 }
left_fore_trochanter_flexor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T1, exitNerve: ProLN, type: [Tr flexor MN, Acc. tr flexor MN], count: 4 }
left_fore_trochanter_extensor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T1, exitNerve: ProLN, type: Tr extensor MN, count: 1 }
left_fore_tibia_flexor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T1, exitNerve: ProLN, type: [Ti flexor MN, Acc. ti flexor MN], count: 15 }
left_fore_tibia_extensor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T1, exitNerve: ProLN, type: Ti extensor MN, count: 2 }
left_fore_bank: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: ProLN, count: 41 }
left_fore_motor: [left_fore_anterior, left_fore_posterior, left_fore_trochanter_flexor, left_fore_trochanter_extensor, left_fore_tibia_flexor, left_fore_tibia_extensor]

right_fore_anterior: { superclass: vnc_motor, somaSide: R, somaNeuromere: T1, exitNerve: VProN, type: Sternal anterior rotator MN, count: 2 }
right_fore_posterior: { superclass: vnc_motor, somaSide: R, somaNeuromere: T1, exitNerve: ProAN, type: Sternal posterior rotator MN, count: 2 }
right_fore_trochanter_flexor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T1, exitNerve: ProLN, type: [Tr flexor MN, Acc. tr flexor MN], count: 3 }
right_fore_trochanter_extensor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T1, exitNerve: ProLN, type: Tr extensor MN, count: 1 }
right_fore_tibia_flexor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T1, exitNerve: ProLN, type: [Ti flexor MN, Acc. ti flexor MN], count: 14 }
right_fore_tibia_extensor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T1, exitNerve: ProLN, type: Ti extensor MN, count: 2 }
right_fore_bank: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: R, entryNerve: ProLN, count: 17 }
right_fore_motor: [right_fore_anterior, right_fore_posterior, right_fore_trochanter_flexor, right_fore_trochanter_extensor, right_fore_tibia_flexor, right_fore_tibia_extensor]

left_middle_anterior: { superclass: vnc_motor, somaSide: L, somaNeuromere: T2, exitNerve: MesoLN, type: Sternal anterior rotator MN, count: 2 }
left_middle_posterior: { superclass: vnc_motor, somaSide: L, somaNeuromere: T2, exitNerve: MesoLN, type: Sternal posterior rotator MN, count: 4 }
left_middle_trochanter_flexor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T2, exitNerve: MesoLN, type: [Tr flexor MN, Acc. tr flexor MN], count: 9 }
left_middle_trochanter_extensor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T2, exitNerve: MesoLN, type: Tr extensor MN, count: 2 }
left_middle_tibia_flexor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T2, exitNerve: MesoLN, type: [Ti flexor MN, Acc. ti flexor MN], count: 11 }
left_middle_tibia_extensor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T2, exitNerve: MesoLN, type: Ti extensor MN, count: 2 }
left_middle_bank: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: MesoLN, count: 135 }
left_middle_motor: [left_middle_anterior, left_middle_posterior, left_middle_trochanter_flexor, left_middle_trochanter_extensor, left_middle_tibia_flexor, left_middle_tibia_extensor]

right_middle_anterior: { superclass: vnc_motor, somaSide: R, somaNeuromere: T2, exitNerve: MesoLN, type: Sternal anterior rotator MN, count: 2 }
right_middle_posterior: { superclass: vnc_motor, somaSide: R, somaNeuromere: T2, exitNerve: MesoLN, type: Sternal posterior rotator MN, count: 4 }
right_middle_trochanter_flexor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T2, exitNerve: MesoLN, type: [Tr flexor MN, Acc. tr flexor MN], count: 9 }
right_middle_trochanter_extensor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T2, exitNerve: MesoLN, type: Tr extensor MN, count: 2 }
right_middle_tibia_flexor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T2, exitNerve: MesoLN, type: [Ti flexor MN, Acc. ti flexor MN], count: 11 }
right_middle_tibia_extensor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T2, exitNerve: MesoLN, type: Ti extensor MN, count: 2 }
right_middle_bank: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: R, entryNerve: MesoLN, count: 140 }
right_middle_motor: [right_middle_anterior, right_middle_posterior, right_middle_trochanter_flexor, right_middle_trochanter_extensor, right_middle_tibia_flexor, right_middle_tibia_extensor]

left_hind_anterior: { superclass: vnc_motor, somaSide: L, somaNeuromere: T3, exitNerve: MetaLN, type: Sternal anterior rotator MN, count: 2 }
left_hind_posterior: { superclass: vnc_motor, somaSide: L, somaNeuromere: T3, exitNerve: MetaLN, type: Sternal posterior rotator MN, count: 4 }
left_hind_trochanter_flexor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T3, exitNerve: MetaLN, type: [Tr flexor MN, Acc. tr flexor MN], count: 9 }
left_hind_trochanter_extensor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T3, exitNerve: MetaLN, type: Tr extensor MN, count: 1 }
left_hind_tibia_flexor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T3, exitNerve: MetaLN, type: [Ti flexor MN, Acc. ti flexor MN], count: 17 }
left_hind_tibia_extensor: { superclass: vnc_motor, somaSide: L, somaNeuromere: T3, exitNerve: MetaLN, type: Ti extensor MN, count: 2 }
left_hind_bank: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: MetaLN, count: 138 }
left_hind_motor: [left_hind_anterior, left_hind_posterior, left_hind_trochanter_flexor, left_hind_trochanter_extensor, left_hind_tibia_flexor, left_hind_tibia_extensor]

right_hind_anterior: { superclass: vnc_motor, somaSide: R, somaNeuromere: T3, exitNerve: MetaLN, type: Sternal anterior rotator MN, count: 2 }
right_hind_posterior: { superclass: vnc_motor, somaSide: R, somaNeuromere: T3, exitNerve: MetaLN, type: Sternal posterior rotator MN, count: 4 }
right_hind_trochanter_flexor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T3, exitNerve: MetaLN, type: [Tr flexor MN, Acc. tr flexor MN], count: 9 }
right_hind_trochanter_extensor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T3, exitNerve: MetaLN, type: Tr extensor MN, count: 2 }
right_hind_tibia_flexor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T3, exitNerve: MetaLN, type: [Ti flexor MN, Acc. ti flexor MN], count: 16 }
right_hind_tibia_extensor: { superclass: vnc_motor, somaSide: R, somaNeuromere: T3, exitNerve: MetaLN, type: Ti extensor MN, count: 2 }
right_hind_bank: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: R, entryNerve: MetaLN, count: 151 }
right_hind_motor: [right_hind_anterior, right_hind_posterior, right_hind_trochanter_flexor, right_hind_trochanter_extensor, right_hind_tibia_flexor, right_hind_tibia_extensor]

motor_left: [left_fore_motor, left_middle_motor, left_hind_motor]
banks_left: [left_fore_bank, left_middle_bank, left_hind_bank]
motor_right: [right_fore_motor, right_middle_motor, right_hind_motor]
banks_right: [right_fore_bank, right_middle_bank, right_hind_bank]
motor: [motor_left, motor_right]
banks: [banks_left, banks_right]
interneurons: { role: interneuron }

left_chordotonal: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: ProLN, subclass: chordotonal organ, count: 20 }
left_leg: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: ProLN, subclass: leg, count: 18 }
right_chordotonal: { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: R, entryNerve: ProLN, subclass: chordotonal organ, count: 10 }

dna02_left: { type: DNa02, somaSide: L, id: 523769, count: 1 }
dna02_right: { type: DNa02, somaSide: R, id: 10360, count: 1 }
dng13_left: { type: DNg13, somaSide: L, id: 11074, count: 1 }
dng13_right: { type: DNg13, somaSide: R, id: 512006, count: 1 }
mdn_left: { type: MDN, somaSide: L, id: [11288, 12348], count: 2 }
mdn_right: { type: MDN, somaSide: R, id: [10763, 11332], count: 2 }
dna02: [dna02_left, dna02_right]

hs_left: { type: [HSE, HSN, HSS, HST], somaSide: L, count: 4 }
hs_right: { type: [HSE, HSN, HSS, HST], somaSide: R, count: 4 }
lc16_left: { type: LC16, somaSide: L, count: 88 }
lc16_right: { type: LC16, somaSide: R, count: 94 }
eye_left: { type: R1-R6, rootSide: L, count: 1112 }
eye_right: { type: R1-R6, rootSide: R, count: 2265 }
food_left: { type: [ORN_DM1, ORN_VA2], rootSide: L }
food_right: { type: [ORN_DM1, ORN_VA2], rootSide: R }
threat_left: { type: ORN_DA2, rootSide: L }
threat_right: { type: ORN_DA2, rootSide: R }
touch: { superclass: vnc_sensory, class: mechanosensory_tactile, count: 2558 }
