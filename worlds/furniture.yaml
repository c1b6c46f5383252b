# What the flat is furnished with. A piece is a list of entries; it faces +y and stands on z = 0.
#
# An entry is one of
#   box: [x, y, z]           with `round: RADIUS` for soft edges
#   ball: [x, y, z]
#   lathe: [[radius, z], …]  spun about z; up the outside and down the inside
#   rod: [[x, y, z], …]      with `radius`
#   panel: [x, z]            a picture, which its finish covers once
#   disc: DIAMETER           a round one
#   use: PIECE
# and may have, applied in this order,
#   scale: [x, y, z]
#   turn: [x, y, z]          degrees
#   around: N                N copies, turned about z
#   at: [x, y, z]
#   repeat: [N, x, y, z]     N copies, this far apart
#   pair: true               a second one, mirrored in x
#   finish: NAME             left out, it is that of the entry that uses the piece

# A colour, and one of the patterns in selftalk_flat/textures.py.
finishes:
  white: ["#f4f4f0"]
  black: ["#1c1c1f"]
  steel: ["#aeb2b6"]
  grey: ["#62666b"]
  red: ["#c02a22"]
  blue: ["#2a55a5"]
  yellow: ["#efc52e"]
  orange: ["#f08518"]
  glass: ["#1f5a2e"]
  mirror: ["#c9dde4"]
  water: ["#9fd0e4", cloth]
  clay: ["#b4603a"]
  leaf: ["#3d8238", cloth]
  shade: ["#fff0c0"]
  cream: ["#eadfcb"]
  butter: ["#f0e6bd"]
  sage: ["#c9d6c0"]
  oak: ["#bd8d57", wood]
  walnut: ["#6e4529", wood]
  parquet: ["#b98c5c", planks]
  floor_tiles: ["#c5bfb4", tiles]
  blue_tiles: ["#b5d5e2", tiles]
  linen: ["#f3f0e8", cloth]
  red_cloth: ["#a82f2c", cloth]
  blue_cloth: ["#3a5f9e", cloth]
  mustard: ["#dba936", cloth]
  fur: ["#a06c3a", cloth]
  blue_stripes: ["#4a78b8", stripes]
  blue_rug: ["#35507a", rug]
  keys: ["#222222", keys]
  dial: ["#ffffff", dial]
  daylight: ["#4f97e8", landscape]
  sunset: ["#f08a3c", landscape]

# The pieces that are things in their own right, and the nouns that are right for each. The robot
# never sees these: its memory is scored against them. Other pieces are parts of what uses them.
things:
  sofa: [sofa]
  cushion: [pillow]
  coffee_table: [coffee table, table]
  book: [book, notebook]
  rug: [rug]
  floor_lamp: [lamp]
  plant: [plant]
  picture: [picture, poster]
  window: [window]
  curtain: [curtain]
  clock: [clock]
  television_stand: [cabinet, dresser, shelf]
  television: [tv, monitor]
  bookcase: [bookcase, shelf]
  shelves_of_books: [book]
  suitcase: [suitcase]
  fridge: [refrigerator]
  counter: [counter, cabinet]
  wall_cupboard: [cabinet]
  sink: [sink]
  tap: [faucet]
  stove: [oven]
  hood: [range hood]
  kettle: [kettle, teapot]
  microwave: [microwave]
  dining_table: [table]
  fruit_bowl: [bowl]
  oranges: [orange]
  bottle: [bottle]
  cup: [cup]
  chair: [chair]
  bed: [bed]
  blanket: [blanket]
  pillow: [pillow]
  teddy_bear: [teddy bear, toy]
  bedside_table: [nightstand, dresser, cabinet]
  table_lamp: [lamp]
  desk: [desk, table]
  laptop: [laptop]
  wardrobe: [wardrobe, cabinet]
  washbasin: [sink]
  mirror: [mirror]
  toilet: [toilet]
  toilet_roll: [toilet paper]
  towel: [towel]
  bathtub: [bathtub]
  shower: [shower]
  shower_curtain: [curtain]
# Things that are heaps of their like. One is found by finding any number of its members.
heaps: [shelves_of_books, oranges]

pieces:
  sofa:
    - {box: [1.9, 0.85, 0.22], round: 0.03, at: [0, 0.45, 0.1], finish: red_cloth}
    - {box: [1.9, 0.2, 0.6], round: 0.06, at: [0, 0.1, 0.2], finish: red_cloth}
    - {box: [0.22, 0.9, 0.54], round: 0.09, at: [0.98, 0.46, 0.1], pair: true, finish: red_cloth}
    - {box: [0.58, 0.72, 0.17], round: 0.06, at: [-0.58, 0.56, 0.31], repeat: [3, 0.58, 0, 0], finish: red_cloth}
    - {box: [0.58, 0.2, 0.46], round: 0.09, turn: [12, 0, 0], at: [-0.58, 0.3, 0.46], repeat: [3, 0.58, 0, 0], finish: red_cloth}
    - {use: cushion, turn: [20, 0, 22], at: [0.64, 0.56, 0.47], pair: true}
    - {box: [0.06, 0.06, 0.1], at: [0.98, 0.1, 0], repeat: [2, 0, 0.72, 0], pair: true, finish: walnut}
  cushion:
    - {box: [0.38, 0.14, 0.36], round: 0.07, finish: mustard}

  coffee_table:
    - {box: [1.0, 0.5, 0.04], at: [0, 0, 0.34], finish: oak}
    - {box: [0.05, 0.05, 0.34], at: [0.44, -0.2, 0], repeat: [2, 0, 0.4, 0], pair: true, finish: oak}
    - {use: book, turn: [0, 0, 15], at: [-0.2, 0, 0.38]}
  book:
    - {box: [0.26, 0.19, 0.035], finish: blue}
    - {box: [0.255, 0.195, 0.02], at: [0, 0, 0.007], finish: white}

  rug:
    - {panel: [2.3, 1.5], turn: [90, 0, 0], at: [0, 0, 0.005]}

  floor_lamp:
    - {lathe: [[0.16, 0], [0.16, 0.02], [0.015, 0.04], [0.015, 1.35]], finish: black}
    - {lathe: [[0, 1.3], [0.24, 1.3], [0.14, 1.65], [0, 1.65]], finish: shade}

  plant:
    - {lathe: [[0.13, 0], [0.19, 0.3], [0.21, 0.3], [0.21, 0.36], [0.18, 0.36], [0.18, 0.33]], finish: clay}
    - {lathe: [[0.18, 0.33], [0.015, 0.34], [0.01, 1.1]], finish: walnut}
    - {use: leaves, at: [0, 0, 0.45], repeat: [3, 0, 0, 0.27]}
    - {use: leaves, turn: [0, 0, 35], scale: [0.8, 0.8, 1.5], at: [0, 0, 0.55], repeat: [3, 0, 0, 0.25]}
  leaves:
    - {ball: [0.13, 0.015, 0.42], turn: [55, 0, 10], around: 5, finish: leaf}

  picture:
    - {box: [1.0, 0.04, 0.7], at: [0, 0.02, 0], finish: walnut}
    - {panel: [0.9, 0.6], at: [0, 0.045, 0.05]}

  window:
    - {box: [1.1, 0.04, 1.1], at: [0, 0.02, 0], finish: white}
    - {panel: [1.0, 1.0], at: [0, 0.045, 0.05], finish: daylight}
    - {box: [0.04, 0.07, 1.1], at: [0, 0.035, 0], finish: white}
    - {box: [1.1, 0.06, 0.03], at: [0, 0.03, 0.6], finish: white}
    - {box: [1.2, 0.14, 0.04], at: [0, 0.07, -0.03], finish: white}
    - {rod: [[-0.85, 0.1, 1.2], [0.85, 0.1, 1.2]], radius: 0.015, finish: black}
    - {use: curtain, at: [0.53, 0.1, 0], pair: true}
  curtain:
    - {rod: [[0, 0, 1.19], [0.01, 0.02, 0.7], [0.15, 0.02, 0.2], [0.1, 0.02, -0.35]], radius: 0.035}
    - {rod: [[0.06, 0, 1.19], [0.07, 0, 0.7], [0.18, 0.04, 0.2], [0.15, 0.04, -0.37]], radius: 0.04}
    - {rod: [[0.13, 0, 1.19], [0.14, 0.03, 0.7], [0.21, 0.05, 0.2], [0.2, 0.02, -0.36]], radius: 0.045}
    - {rod: [[0.2, 0, 1.19], [0.2, 0, 0.7], [0.24, 0.03, 0.2], [0.26, 0.04, -0.37]], radius: 0.04}
    - {rod: [[0.26, 0, 1.19], [0.27, 0.02, 0.7], [0.27, 0.02, 0.2], [0.3, 0.02, -0.35]], radius: 0.035}
    - {box: [0.22, 0.15, 0.04], round: 0.02, at: [0.21, 0.03, 0.18], finish: linen}

  clock:
    - {lathe: [[0.21, 0], [0.21, 0.04], [0, 0.04]], turn: [-90, 0, 0], finish: black}
    - {disc: 0.37, at: [0, 0.045, 0], finish: dial}

  television_stand:
    - {box: [1.5, 0.42, 0.04], at: [0, 0.23, 0.08], repeat: [2, 0, 0, 0.36], finish: walnut}
    - {box: [0.04, 0.4, 0.44], at: [-0.72, 0.23, 0], repeat: [4, 0.48, 0, 0], finish: walnut}
    - {box: [0.42, 0.02, 0.3], at: [0.48, 0.42, 0.13], pair: true, finish: oak}
    - {box: [0.36, 0.25, 0.07], at: [0, 0.27, 0.12], finish: black}
    - {use: television}
  television:
    - {box: [0.45, 0.22, 0.02], at: [0, 0.25, 0.48], finish: black}
    - {box: [0.1, 0.03, 0.1], at: [0, 0.24, 0.5], finish: black}
    - {box: [1.2, 0.04, 0.7], at: [0, 0.25, 0.58], finish: black}
    - {panel: [1.13, 0.62], at: [0, 0.275, 0.625], finish: daylight}

  bookcase:
    - {box: [0.9, 0.02, 1.8], at: [0, 0.01, 0], finish: walnut}
    - {box: [0.03, 0.3, 1.83], at: [0.45, 0.15, 0], pair: true, finish: oak}
    - {box: [0.87, 0.3, 0.03], at: [0, 0.15, 0.05], repeat: [6, 0, 0, 0.35], finish: oak}
    - {use: shelves_of_books}
  shelves_of_books:
    - {use: books, at: [-0.41, 0.17, 0.08], repeat: [3, 0, 0, 0.7]}
    - {use: books, turn: [0, 0, 180], at: [0.41, 0.17, 0.43], repeat: [2, 0, 0, 0.7]}
  books:
    - {box: [0.04, 0.2, 0.27], repeat: [3, 0.29, 0, 0], finish: red}
    - {box: [0.03, 0.18, 0.22], at: [0.04, 0, 0], repeat: [3, 0.29, 0, 0], finish: linen}
    - {box: [0.05, 0.2, 0.29], at: [0.085, 0, 0], repeat: [3, 0.29, 0, 0], finish: blue}
    - {box: [0.03, 0.17, 0.24], at: [0.13, 0, 0], repeat: [2, 0.29, 0, 0], finish: yellow}
    - {box: [0.045, 0.2, 0.26], at: [0.173, 0, 0], repeat: [2, 0.29, 0, 0], finish: glass}
    - {box: [0.045, 0.19, 0.21], at: [0.235, 0, 0], repeat: [2, 0.29, 0, 0], finish: black}
    - {box: [0.015, 0.205, 0.09], at: [0, 0, 0.13], repeat: [3, 0.29, 0, 0], finish: linen}
    - {box: [0.02, 0.205, 0.12], at: [0.085, 0, 0.1], repeat: [3, 0.29, 0, 0], finish: yellow}

  suitcase:
    - {box: [0.44, 0.24, 0.62], round: 0.05, at: [0, 0, 0.06], finish: blue_cloth}
    - {box: [0.45, 0.02, 0.63], round: 0.01, at: [0, 0.03, 0.055], finish: black}
    - {box: [0.32, 0.05, 0.24], round: 0.02, at: [0, 0.12, 0.12], repeat: [2, 0, 0, 0.27], finish: blue_cloth}
    - {rod: [[-0.14, 0.147, 0.32], [0.14, 0.147, 0.32]], radius: 0.006, repeat: [2, 0, 0, 0.27], finish: steel}
    - {rod: [[0.1, -0.08, 0.66], [0.1, -0.08, 0.98]], radius: 0.011, pair: true, finish: steel}
    - {rod: [[-0.11, -0.08, 0.98], [0.11, -0.08, 0.98]], radius: 0.018, finish: black}
    - {rod: [[-0.07, 0.04, 0.67], [-0.06, 0.04, 0.72], [0.06, 0.04, 0.72], [0.07, 0.04, 0.67]], radius: 0.012, finish: black}
    - {ball: [0.04, 0.07, 0.07], at: [0.17, -0.08, 0], repeat: [2, 0, 0.16, 0], pair: true, finish: black}

  fridge:
    - {box: [0.7, 0.6, 1.78], at: [0, 0.32, 0], finish: grey}
    - {box: [0.72, 0.08, 1.15], round: 0.025, at: [0, 0.65, 0.06], finish: white}
    - {box: [0.72, 0.08, 0.55], round: 0.025, at: [0, 0.65, 1.23], finish: white}
    - {box: [0.72, 0.58, 1.75], at: [0, 0.3, 0.04], finish: white}
    - {use: handle, scale: [1.5, 1.3, 3], at: [0.28, 0.69, 0.75]}
    - {use: handle, scale: [1.5, 1.3, 2], at: [0.28, 0.69, 1.29]}
    - {panel: [0.12, 0.15], turn: [0, 8, 0], at: [-0.08, 0.695, 1.45], finish: yellow}
  handle:
    - {rod: [[0, 0, 0], [0, 0.035, 0], [0, 0.035, 0.13], [0, 0, 0.13]], radius: 0.009, finish: grey}

  counter:
    - {box: [1.2, 0.55, 0.86], at: [0, 0.275, 0], finish: walnut}
    - {box: [1.22, 0.62, 0.04], at: [0, 0.31, 0.86], finish: grey}
    - {use: cupboard_door, at: [0.3, 0.56, 0.08], pair: true}
    - {use: wall_cupboard}
    - {box: [0.58, 0.02, 0.13], at: [0.3, 0.56, 0.715], pair: true, finish: oak}
    - {use: handle, turn: [0, 90, 0], at: [0.235, 0.57, 0.78], pair: true}
  wall_cupboard:
    - {box: [1.2, 0.32, 0.65], at: [0, 0.16, 1.45], finish: walnut}
    - {use: cupboard_door, at: [0.3, 0.33, 1.465], pair: true}
  cupboard_door:
    - {box: [0.58, 0.02, 0.62], finish: oak}
    - {box: [0.44, 0.03, 0.48], at: [0, 0, 0.07], finish: walnut}
    - {box: [0.42, 0.04, 0.46], at: [0, 0, 0.08], finish: oak}
    - {use: handle, at: [-0.255, 0.01, 0.25]}

  sink:
    - {box: [0.75, 0.48, 0.015], round: 0.007, at: [0, 0.03, 0], finish: steel}
    - {box: [0.62, 0.34, 0.018], at: [0, 0.06, 0], finish: black}
    - {use: tap, turn: [0, 0, 30], scale: [1.4, 1.4, 1.6], at: [0, -0.16, 0]}
  tap:
    - {rod: [[0, 0, 0], [0, 0, 0.15], [0, 0.03, 0.2], [0, 0.1, 0.21], [0, 0.15, 0.15]], radius: 0.014, finish: steel}
    - {lathe: [[0.02, 0], [0.015, 0.03], [0.03, 0.05], [0, 0.06]], at: [0.09, 0, 0], pair: true, finish: steel}

  stove:
    - {box: [0.6, 0.6, 0.89], at: [0, 0.3, 0], finish: white}
    - {box: [0.58, 0.56, 0.015], at: [0, 0.31, 0.89], finish: black}
    - {lathe: [[0.1, 0], [0.1, 0.02], [0, 0.02]], at: [0.15, 0.18, 0.9], repeat: [2, 0, 0.27, 0], pair: true, finish: grey}
    - {box: [0.52, 0.02, 0.48], at: [0, 0.6, 0.22], finish: black}
    - {box: [0.38, 0.03, 0.24], at: [0, 0.6, 0.3], finish: grey}
    - {rod: [[-0.23, 0.65, 0.66], [0.23, 0.65, 0.66]], radius: 0.014, finish: steel}
    - {lathe: [[0.025, 0], [0.02, 0.03], [0, 0.03]], turn: [-90, 0, 0], at: [-0.21, 0.6, 0.8], repeat: [5, 0.105, 0, 0], finish: black}
    - {use: hood}
    - {use: kettle, at: [0.12, 0.44, 0.92]}
  hood:
    - {box: [0.6, 0.45, 0.1], at: [0, 0.225, 1.62], finish: steel}
    - {box: [0.26, 0.26, 0.78], at: [0, 0.13, 1.72], finish: steel}
  kettle:
    - {lathe: [[0.11, 0], [0.115, 0.05], [0.09, 0.13], [0.04, 0.16], [0, 0.165]], finish: red}
    - {rod: [[-0.09, 0, 0.06], [-0.18, 0, 0.15]], radius: 0.016, finish: red}
    - {rod: [[-0.07, 0, 0.14], [-0.06, 0, 0.24], [0.06, 0, 0.24], [0.08, 0, 0.13]], radius: 0.01, finish: black}

  microwave:
    - {box: [0.56, 0.38, 0.32], round: 0.015, at: [0, 0.2, 0.01], finish: white}
    - {box: [0.37, 0.01, 0.23], at: [0.06, 0.39, 0.055], finish: black}
    - {panel: [0.09, 0.16], at: [-0.205, 0.395, 0.05], finish: keys}
    - {panel: [0.09, 0.04], at: [-0.205, 0.395, 0.24], finish: glass}

  dining_table:
    - {box: [1.4, 0.85, 0.04], at: [0, 0, 0.7], finish: oak}
    - {box: [1.25, 0.7, 0.08], at: [0, 0, 0.62], finish: walnut}
    - {box: [0.06, 0.06, 0.7], at: [0.61, -0.34, 0], repeat: [2, 0, 0.68, 0], pair: true, finish: oak}
    - {use: fruit_bowl, at: [0, 0.2, 0.74]}
    - {use: cup, at: [0.42, 0.28, 0.74], finish: red}
  fruit_bowl:
    - {lathe: [[0.08, 0], [0.16, 0.04], [0.21, 0.11], [0.2, 0.11], [0.14, 0.04], [0, 0.02]], finish: white}
    - {use: oranges}
  oranges:
    - {ball: [0.11, 0.11, 0.105], turn: [50, 0, 0], at: [0.06, 0.13, 0.09], pair: true, finish: orange}
    - {ball: [0.11, 0.11, 0.105], at: [-0.11, -0.02, 0.07], repeat: [3, 0.11, 0, 0], finish: orange}
    - {ball: [0.11, 0.11, 0.105], at: [0.055, 0.02, 0.155], pair: true, finish: orange}
  bottle:
    - {lathe: [[0.048, 0], [0.048, 0.2], [0.04, 0.24], [0.018, 0.28], [0.017, 0.37], [0, 0.37]], finish: glass}
    - {lathe: [[0.05, 0.06], [0.05, 0.16]], finish: linen}
  cup:
    - {lathe: [[0.045, 0], [0.058, 0.13], [0.052, 0.13], [0.05, 0.11]]}
    - {lathe: [[0.051, 0.11], [0, 0.11]], finish: walnut}
    - {rod: [[0.055, 0, 0.11], [0.09, 0, 0.105], [0.1, 0, 0.07], [0.085, 0, 0.04], [0.05, 0, 0.03]], radius: 0.008}

  chair:
    - {box: [0.44, 0.44, 0.04], at: [0, 0.22, 0.43], finish: walnut}
    - {box: [0.04, 0.04, 0.43], at: [0.2, 0.42, 0], pair: true, finish: walnut}
    - {box: [0.04, 0.04, 0.95], at: [0.2, 0.02, 0], pair: true, finish: walnut}
    - {box: [0.4, 0.025, 0.07], at: [0, 0.02, 0.58], repeat: [3, 0, 0, 0.145], finish: walnut}
    - {box: [0.38, 0.38, 0.05], round: 0.025, at: [0, 0.24, 0.465], finish: red_cloth}

  bed:
    - {box: [1.65, 0.07, 1.1], round: 0.02, at: [0, 0.04, 0], finish: walnut}
    - {box: [1.6, 2.0, 0.14], at: [0, 1.05, 0.12], finish: walnut}
    - {box: [0.08, 0.08, 0.12], at: [0.75, 2.0, 0], pair: true, finish: walnut}
    - {box: [1.52, 1.95, 0.22], round: 0.06, at: [0, 1.05, 0.26], finish: linen}
    - {use: blanket}
    - {box: [1.63, 0.28, 0.24], round: 0.08, at: [0, 0.85, 0.3], finish: linen}
    - {use: pillow, turn: [35, 0, 0], at: [0.37, 0.42, 0.5], pair: true}
  pillow:
    - {box: [0.64, 0.18, 0.44], round: 0.09, finish: linen}
  blanket:
    - {box: [1.62, 1.35, 0.24], round: 0.08, at: [0, 1.4, 0.28], finish: blue_cloth}
  teddy_bear:
    - {ball: [0.26, 0.22, 0.3]}
    - {ball: [0.23, 0.2, 0.2], at: [0, 0.01, 0.26]}
    - {ball: [0.08, 0.04, 0.08], at: [0.09, 0, 0.41], pair: true}
    - {ball: [0.09, 0.09, 0.2], turn: [-30, 120, 0], at: [0.08, 0.02, 0.24], pair: true}
    - {ball: [0.12, 0.12, 0.24], turn: [-90, 0, -30], at: [0.05, 0.03, 0.06], pair: true}
    - {ball: [0.1, 0.08, 0.08], at: [0, 0.1, 0.29], finish: cream}
    - {ball: [0.035, 0.03, 0.025], at: [0, 0.135, 0.33], finish: black}
    - {ball: [0.025, 0.025, 0.025], at: [0.045, 0.095, 0.375], pair: true, finish: black}

  bedside_table:
    - {box: [0.45, 0.38, 0.52], at: [0, 0.2, 0], finish: walnut}
    - {box: [0.41, 0.02, 0.21], at: [0, 0.395, 0.05], repeat: [2, 0, 0, 0.23], finish: oak}
    - {ball: [0.035, 0.035, 0.035], at: [0, 0.42, 0.14], repeat: [2, 0, 0, 0.23], finish: black}
    - {use: table_lamp}
  table_lamp:
    - {lathe: [[0.05, 0], [0.08, 0.06], [0.07, 0.13], [0.015, 0.2], [0.015, 0.27]], at: [0, 0.2, 0.52], finish: blue}
    - {lathe: [[0, 0], [0.17, 0], [0.1, 0.22], [0, 0.22]], at: [0, 0.2, 0.78], finish: shade}

  desk:
    - {box: [1.4, 0.65, 0.04], at: [0, 0.35, 0.7], finish: oak}
    - {box: [0.04, 0.6, 0.7], at: [0.66, 0.35, 0], pair: true, finish: white}
    - {box: [0.38, 0.58, 0.2], at: [0.45, 0.35, 0.06], repeat: [3, 0, 0, 0.215], finish: white}
    - {use: handle, turn: [0, 90, 0], at: [0.385, 0.64, 0.18], repeat: [3, 0, 0, 0.215]}
    - {use: cup, at: [0.45, 0.5, 0.74], finish: red}
  laptop:
    - {box: [0.46, 0.32, 0.02], at: [0, 0.16, 0], finish: steel}
    - {panel: [0.42, 0.16], turn: [90, 0, 0], at: [0, 0.19, 0.022], finish: keys}
    - {box: [0.46, 0.015, 0.31], turn: [12, 0, 0], at: [0, 0, 0.02], finish: black}
    - {panel: [0.42, 0.26], turn: [12, 0, 0], at: [0, 0.006, 0.045], finish: blue}

  wardrobe:
    - {box: [1.1, 0.55, 2.0], at: [0, 0.28, 0], finish: walnut}
    - {use: cupboard_door, scale: [0.9, 1, 3], at: [0.27, 0.56, 0.1], pair: true}

  washbasin:
    - {lathe: [[0.13, 0], [0.09, 0.1], [0.08, 0.5], [0.11, 0.68]], at: [0, 0.2, 0], finish: white}
    - {lathe: [[0.1, 0], [0.22, 0.07], [0.27, 0.18], [0.27, 0.2], [0.23, 0.2]], scale: [1.25, 1, 1], at: [0, 0.3, 0.64], finish: white}
    - {lathe: [[0.23, 0.2], [0.18, 0.09], [0, 0.05]], scale: [1.25, 1, 1], at: [0, 0.3, 0.64], finish: mirror}
    - {box: [0.6, 0.14, 0.1], round: 0.02, at: [0, 0.07, 0.75], finish: white}
    - {use: tap, turn: [0, 0, 15], at: [0, 0.08, 0.85]}
    - {use: mirror}
  mirror:
    - {box: [0.62, 0.03, 0.72], at: [0, 0.015, 1.15], finish: walnut}
    - {panel: [0.54, 0.64], at: [0, 0.035, 1.19], finish: mirror}

  toilet:
    - {box: [0.42, 0.19, 0.38], round: 0.03, at: [0, 0.11, 0.42], finish: white}
    - {box: [0.45, 0.22, 0.04], round: 0.015, at: [0, 0.11, 0.8], finish: white}
    - {rod: [[0.17, 0.22, 0.73], [0.1, 0.23, 0.72]], radius: 0.01, finish: grey}
    - {box: [0.24, 0.35, 0.42], round: 0.05, at: [0, 0.22, 0], finish: white}
    - {lathe: [[0.13, 0], [0.11, 0.15], [0.17, 0.28], [0.195, 0.39], [0, 0.39]], scale: [1, 1.3, 1], at: [0, 0.46, 0], finish: white}
    - {lathe: [[0.19, 0], [0.205, 0.015], [0.19, 0.035], [0.135, 0.035], [0.125, 0]], scale: [1, 1.3, 1], at: [0, 0.46, 0.4], finish: white}
    - {lathe: [[0.19, 0], [0, 0]], scale: [1, 1.3, 1], at: [0, 0.46, 0.399], finish: grey}
    - {ball: [0.38, 0.04, 0.44], at: [0, 0.24, 0.42], finish: linen}
    - {use: toilet_roll}
  toilet_roll:
    - {rod: [[-0.48, 0.08, 0.7], [-0.36, 0.08, 0.7]], radius: 0.055, finish: linen}

  towel:
    - {rod: [[-0.3, 0, 0.62], [-0.3, 0.07, 0.62], [0.3, 0.07, 0.62], [0.3, 0, 0.62]], radius: 0.012, finish: grey}
    - {box: [0.44, 0.05, 0.65], round: 0.025, at: [0, 0.07, 0]}

  bathtub:
    - {box: [1.76, 0.08, 0.55], round: 0.02, at: [0, 0.06, 0], repeat: [2, 0, 0.72, 0], finish: white}
    - {box: [0.1, 0.8, 0.55], round: 0.02, at: [0.83, 0.42, 0], pair: true, finish: white}
    - {box: [1.82, 0.14, 0.06], round: 0.03, at: [0, 0.07, 0.54], repeat: [2, 0, 0.71, 0], finish: white}
    - {box: [0.16, 0.85, 0.06], round: 0.03, at: [0.83, 0.425, 0.54], pair: true, finish: white}
    - {box: [1.5, 0.02, 0.36], round: 0.01, at: [0, 0.82, 0.09], finish: linen}
    - {box: [1.6, 0.66, 0.42], at: [0, 0.42, 0], finish: water}
    - {use: tap, scale: [1.3, 1.3, 1.1], at: [0.2, 0.07, 0.6]}
    - {use: shower}
    - {use: shower_curtain}
  shower_curtain:
    - {rod: [[-1.0, 0.9, 0.3], [-1.0, 0.9, 2.02]], radius: 0.045, repeat: [6, 0.07, 0, 0], finish: mustard}
  shower:
    - {rod: [[0.2, 0.04, 0.6], [0.2, 0.04, 1.85], [0.2, 0.35, 1.9]], radius: 0.014, finish: grey}
    - {lathe: [[0, 0], [0.11, 0], [0.02, 0.06]], at: [0.2, 0.35, 1.83], finish: grey}
