# Edit, add or delete lessons as you see fit. Only `diagnosis` and some `cues` or `advice` are needed.
# Leave `from` as it is: it keeps a lesson from the cases that it was learnt from, and from their twins.

- diagnosis: Decompression sickness
  wrong: 1
  cues: [marbled rash, pruritus, deep shoulder, rapid ascent, itching, diver]
  mistaken_for: [prurigo]
  from: [diver]
