# The same furniture in other rooms, with other changes. ../flat.yaml explains the format.
#
# It is the scorecard's held-out flat, so no rule may be shaped by how the robot fares in it.

rooms:
  kitchen:
    x: [-5.0, 0]
    y: [-4.4, 0]
    floor: parquet
    paint: sage
    doors: {east: 1.0, north: -1.3}
    south:
      - {use: dining_table, at: [0.8, 0.95, 0]}
      - {use: laptop, at: [0.38, 0.95, 0.74], turn: [0, 0, -20], lap: 1}
      - {use: chair, at: [1.9, 0.95, 0], turn: [0, 0, 90]}
      - {use: chair, at: [-0.3, 0.95, 0], turn: [0, 0, -90]}
      - {use: picture, at: [0.8, 0, 1.25], finish: daylight}
    west:
      - {use: fridge, at: [-1.6, 0, 0]}
      - {use: counter, at: [-0.6, 0, 0]}
      - {use: microwave, at: [-0.75, 0.1, 0.9]}
      - {use: stove, at: [0.31, 0, 0]}
      - {use: counter, at: [1.22, 0, 0]}
      - {use: sink, at: [1.22, 0.3, 0.9]}

  bedroom:
    x: [0, 4.4]
    y: [-4.4, 0]
    floor: parquet
    paint: butter
    doors: {west: -1.0, north: 1.0}
    south:
      - {use: bed, at: [0.3, 0, 0]}
      - {use: teddy_bear, at: [0.0, 1.2, 0.51], turn: [0, 0, 15], finish: fur, lap: 2}
      - {use: bedside_table, at: [-0.82, 0, 0]}
      - {use: plant, at: [-1.45, 0.5, 0], lap: 2}
      - {use: window, at: [0.3, 0, 1.2], finish: red_cloth}
    east:
      - {use: wardrobe, at: [1.5, 0, 0]}
      - {use: suitcase, at: [1.15, 1.0, 0], turn: [0, 0, -10], lap: 1}
      - {use: desk, at: [0.1, 0, 0]}
      - {use: cup, at: [0.45, 0.5, 0.74], finish: blue, lap: 2}
      - {use: clock, at: [0.1, 0, 1.6]}

  living_room:
    x: [0, 5.0]
    y: [0, 4.6]
    floor: floor_tiles
    paint: cream
    doors: {south: -1.3, west: 1.1}
    east:
      - {use: sofa, at: [-0.5, 0.05, 0]}
      - {use: rug, at: [-0.5, 2.2, 0], finish: blue_stripes}
      - {use: coffee_table, at: [-0.5, 1.5, 0]}
      - {use: bottle, at: [-0.85, 1.55, 0.38], lap: 1}
      - {use: laptop, at: [-0.1, 0.55, 0.47], turn: [0, 0, 10], lap: 2}
      - {use: floor_lamp, at: [-1.9, 0.35, 0]}
      - {use: window, at: [-0.5, 0, 1.15], finish: blue_cloth}
    north:
      - {use: television_stand, at: [0.6, 0, 0]}
      - {use: plant, at: [1.75, 0.45, 0], lap: 1}
      - {use: bookcase, at: [-0.8, 0, 0]}
      - {use: picture, at: [0.6, 0, 1.45], finish: sunset}

  bathroom:
    x: [-3.6, 0]
    y: [0, 3.6]
    floor: floor_tiles
    paint: cream
    doors: {south: 0.6, east: -0.6}
    north:
      - {use: bathtub, at: [-0.6, 0, 0]}
      - {use: towel, at: [0.85, 0, 0.8], finish: mustard}
    west:
      - {use: washbasin, at: [0.9, 0, 0]}
      - {use: toilet, at: [-0.2, 0, 0]}

route:
  - {at: [-1.2, -1.2], look: [-100, -165]}
  - {at: [1.2, -1.2], look: [-75, -5]}
  - {at: [1.2, 1.2], look: [8, 78]}
  - {at: [-1.2, 1.2], look: [98, 170]}
