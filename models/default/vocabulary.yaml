# The nouns that the robot can name unasked. A line is a label, then other names for the same thing.
# docs/talk.md says how to add your own. The sections from `activities` on always add to these.
format: 1

movable:  # their coming, going and moving is an event
  - person, man, woman, child, people
  - hand, arm
  # animals
  - cat, kitten
  - dog, puppy
  - bird, pigeon, seagull
  - duck
  - chicken
  - horse
  - sheep, lamb
  - goat
  - cow
  - pig
  - deer
  - rabbit
  - squirrel
  - fish
  - elephant
  - bear
  - zebra
  - giraffe
  - monkey
  # vehicles
  - car, taxi
  - truck, lorry, van
  - bus
  - bicycle, bike
  - motorcycle, motorbike
  - scooter
  - tractor
  - forklift
  - train, tram
  - boat, ship
  - airplane, plane, aeroplane
  - cart, trolley
  - stroller, pram
  - wheelchair
  - robot
  # seats
  - chair, armchair, office chair
  - stool
  # kitchen
  - cup, mug
  - glass, drinking glass
  - wine glass
  - bottle, water bottle
  - can, tin can, soda can
  - jar
  - jug, pitcher
  - kettle
  - teapot
  - bowl
  - plate
  - tray
  - pot, saucepan
  - pan, frying pan
  - cutting board
  - fork
  - knife
  - spoon
  - napkin
  - paper towel, kitchen roll
  - sponge
  # food
  - apple
  - banana
  - orange
  - lemon
  - grape
  - strawberry
  - tomato
  - carrot
  - broccoli
  - potato
  - egg
  - cheese
  - bread
  - sandwich
  - burger
  - hot dog
  - pizza
  - salad
  - pasta
  - soup
  - meat
  - cake
  - donut, doughnut
  - cookie, biscuit
  # desk
  - laptop
  - keyboard
  - mouse, computer mouse
  - phone, cell phone, smartphone
  - telephone, desk phone
  - tablet
  - remote, remote control
  - game controller
  - camera
  - headphones
  - microphone
  - book
  - notebook
  - magazine, newspaper
  - paper, document
  - folder, binder
  - pen, pencil
  - scissors
  - stapler
  - calculator
  # carried and worn
  - backpack, rucksack
  - handbag, purse
  - bag, shopping bag
  - suitcase, luggage
  - umbrella
  - wallet
  - key
  - watch, wristwatch
  - glasses, eye glasses, sunglasses
  - hat, cap
  - helmet
  - jacket, coat
  - tie, necktie
  - scarf
  - glove
  - shoe, boot
  # about the house
  - box, cardboard box, parcel
  - basket
  - bucket
  - trash can, bin, wastebasket
  - pillow, cushion
  - blanket
  - towel
  - vase
  - flower, bouquet
  - plant, potted plant, houseplant
  - candle
  - toothbrush
  - soap, soap dispenser
  - toilet paper
  - tissue box
  - hair dryer, hair drier
  - clothes iron
  - broom, mop
  - vacuum cleaner
  - ladder
  - toolbox
  - hammer
  - screwdriver
  - drill
  - tripod
  - watering can
  - traffic cone
  - pallet
  # play
  - teddy bear, stuffed animal
  - doll
  - toy
  - ball, sports ball, football
  - balloon
  - kite
  - frisbee
  - skateboard
  - surfboard
  - snowboard
  - ski, skis
  - tennis racket
  - baseball bat
  - baseball glove
  - dumbbell
  - guitar

fixed:  # they are taken to stay where they are
  # furniture
  - table, dining table
  - coffee table
  - desk
  - nightstand, bedside table
  - counter, countertop, kitchen counter
  - sofa, couch
  - bench
  - bed
  - crib
  - cabinet, cupboard, kitchen cabinet
  - wardrobe, closet
  - dresser, chest of drawers
  - bookcase, bookshelf
  - shelf
  - locker
  - coat rack
  - piano
  - treadmill
  # appliances
  - refrigerator, fridge
  - oven, stove, cooker
  - microwave
  - toaster
  - blender
  - coffee machine, coffee maker
  - dishwasher
  - washing machine
  - water cooler
  - vending machine
  - tv, television
  - monitor, computer monitor
  - computer, computer tower
  - printer, photocopier
  - speaker, loudspeaker
  - projector
  - lamp, floor lamp, desk lamp
  - ceiling light, chandelier
  - fan, ceiling fan
  - radiator, heater
  - air conditioner
  - clock
  # fittings
  - door, doorway
  - window
  - curtain
  - window blind, blind
  - staircase, stairs
  - elevator, lift
  - railing
  - pillar
  - fireplace
  - sink, washbasin
  - faucet, tap
  - toilet
  - bathtub
  - shower
  - mirror
  - picture, painting, picture frame, photograph
  - poster
  - whiteboard
  - blackboard
  - noticeboard, bulletin board
  - map
  - calendar
  - rug
  - light switch
  - power outlet, socket
  - fire extinguisher
  - aquarium
  - statue, sculpture
  - christmas tree
  - sign, street sign
  # outdoors
  - tree
  - bush, hedge
  - rock
  - mountain
  - building
  - house
  - tower
  - bridge
  - fence
  - gate
  - tent
  - flag
  - fountain
  - street light
  - traffic light
  - stop sign
  - fire hydrant
  - parking meter
  - mailbox
  - rocket

alike:  # one thing is listed under only one label of a line, whichever fits it best
  - person, hand
  - table, coffee table, desk, nightstand, counter
  - cabinet, wardrobe, dresser, locker, nightstand
  - bookcase, shelf
  - chair, stool
  - tv, monitor
  - computer, monitor, laptop
  - picture, poster, map, calendar, noticeboard
  - whiteboard, blackboard, noticeboard
  - curtain, window blind
  - lamp, ceiling light, street light
  - cup, glass, jug
  - bottle, can, jar, soap
  - kettle, teapot, jug
  - pot, pan
  - plant, flower, bush
  - book, notebook, magazine, folder
  - phone, telephone, tablet
  - backpack, bag
  - handbag, bag
  - teddy bear, doll, toy
  - hat, helmet
  - building, house, tower
  - sign, stop sign
  - fence, railing, gate
  - motorcycle, scooter
  - bird, duck, chicken
  - sheep, goat
  - sandwich, burger

background:  # never listed; they keep a bare patch from being taken for a thing
  - wall, white wall
  - floor, wooden floor, carpet
  - tiles
  - ceiling
  - corner of a room
  - shadow
  - blur
  - darkness
  - sky, cloud
  - grass
  - ground, sand
  - road, pavement
  - water
  - snow
  - clothing, shirt, trousers
  - text

rooms:
  - kitchen
  - living room
  - dining room
  - bedroom
  - bathroom
  - office
  - meeting room
  - classroom
  - hallway, corridor
  - laboratory
  - workshop
  - garage
  - warehouse
  - laundry room
  - library
  - gym
  - shop
  - restaurant
  - station
  - airport
  - street
  - parking lot
  - garden
  - park
  - field
  - forest
  - beach
  - harbor
  - ski slope
  - sports ground

# The sections below say how words relate. Another preset's file always adds to them.

activities:  # what a person may be doing: the words that are said, then other ways to describe it
  - having a drink, drinking from a cup, drinking from a bottle, drinking a glass of water
  - pouring a drink, pouring water from a kettle
  - eating, eating a meal at a table, eating a snack
  - preparing food, cooking at a stove, chopping vegetables, cutting a cake, making a sandwich
  - washing up, washing dishes at a sink
  - opening the fridge, looking in the fridge, opening a refrigerator
  - using the oven, opening an oven, looking in the oven, using a microwave
  - talking on the phone, holding a phone to their ear
  - looking at a phone, texting on a smartphone, using a phone
  - using a computer, typing on a laptop, using a laptop
  - reading, reading a book, reading a newspaper
  - writing, writing with a pen on paper
  - using the whiteboard, writing on a whiteboard, erasing a whiteboard
  - playing a video game, playing wii
  - playing music, playing the guitar, playing the piano, playing the violin
  - taking a photo, taking a picture
  - vacuuming, vacuuming the carpet
  - cleaning the floor, sweeping the floor with a broom, mopping the floor
  - wiping a surface, wiping a table with a cloth, cleaning a window
  - emptying the bin, taking a garbage bag out of a trash can
  - folding clothes, folding laundry
  - ironing, ironing clothes
  - loading the washing machine
  - making the bed
  - watering the plants
  - packing a bag, putting things into a bag
  - carrying a box
  - putting on shoes, tying their shoelaces
  - brushing their teeth
  - exercising, doing push-ups, doing yoga, lifting dumbbells
  - waving, waving their arms
  - playing with a pet, petting a dog, holding a cat
  - having a lie-down, lying on a bed, lying on a sofa, sleeping in bed, laying down in bed

postures:  # never said; they keep someone who does nothing special from being given an activity
  - standing, standing in a room, standing in a kitchen, standing at a table, seen from behind
  - walking, walking across a room
  - sitting, sitting on a chair, sitting on a sofa, sitting on a bed, sitting at a table
  - sitting on the floor, kneeling on the floor, crouching
  - bending over, reaching for something, opening a cupboard, opening a drawer, opening a door
  - holding something, holding clothes, wearing a jacket, putting on a jacket, talking, posing for the camera

tops:  # things stand on these; seats and people only stand beside them
  - table, coffee table, desk, counter, nightstand

seats:  # people and animals can be on these too
  - sofa, bed, bench, chair, stool

surfaces:  # other things that things lie on
  - shelf, plate, tray, cutting board

containers:  # things are in these
  - bowl, basket, sink, bookcase

displays:  # what is seen within these is only a picture
  - picture, poster, tv, monitor

carriers:  # these may have a picture on them
  - noticeboard, calendar, magazine, book, laptop, tablet, phone

panes:  # what is seen within these is somewhere else
  - window, mirror

synonyms:  # what people call one and the same thing
  - sofa, couch, settee, loveseat
  - tv, television, telly, tv set, television set
  - cup, mug, teacup
  - refrigerator, fridge
  - phone, telephone
  - cell phone, cellphone, mobile, mobile phone, smartphone
  - carpet, rug
  - picture, photo, photograph, painting
  - counter, countertop, worktop
  - cabinet, cupboard
  - bookshelf, bookcase
  - bathtub, tub, bath
  - curtain, drape
  - pillow, cushion
  - floor, ground, flooring
  - blanket, bedspread, comforter, duvet, quilt
  - oven, stove, cooker
  - sink, basin, washbasin
  - backpack, rucksack, knapsack, back pack, school bag
  - handbag, purse
  - faucet, tap
  - can, tin
  - leash, lead
  - motorcycle, motorbike
  - airplane, aeroplane, plane
  - truck, lorry
  - car, automobile
  - donut, doughnut
  - plant, potted plant, pottedplant, houseplant, pot plant
  - remote, remote control, clicker
  - bin, trash can, trashcan, garbage can, dustbin, wastebasket, waste basket, wastebin
  - teddy bear, teddy
  - hair dryer, hair drier, hairdryer
  - toilet, loo, lavatory
  - tie, necktie
  - glasses, spectacles, eyeglasses, specs
  - closet, wardrobe
  - microwave, microwave oven
  - laptop, laptop computer, notebook computer
  - coffee machine, coffee maker, coffeemaker
  - hot dog, hotdog
  - ball, sports ball
  - dog, puppy, doggy
  - cat, kitten, kitty
  - stairs, staircase, stairway
  - flashlight, torch
  - sweater, jumper, pullover
  - pants, trousers
  - sneaker, trainer
  - umbrella, brolly
  - nightstand, night stand, bedside table
  - dresser, chest of drawers
  - washing machine, washer
  - vacuum, vacuum cleaner, hoover
  - whiteboard, white board
  - tennis racket, racket, racquet
  - person, someone, somebody, anyone, anybody, human, visitor, guest
  - living room, lounge, sitting room
  - hallway, corridor, hall
  - bathroom, restroom, washroom
  - laboratory, lab
  - garden, yard, backyard

kinds:  # a noun, then what it may also mean: a backpack is a bag
  - bag, backpack, handbag, suitcase, briefcase, satchel, tote
  - luggage, suitcase, backpack
  - bike, bicycle, motorcycle
  - table, desk, nightstand
  - chair, armchair, stool, recliner
  - seat, chair, sofa, bench
  - phone, cell phone
  - computer, laptop, pc
  - screen, monitor, tv
  - monitor, tv
  - light, lamp, chandelier
  - shelf, bookshelf
  - picture, poster
  - bottle, flask
  - shoe, sneaker, boot, sandal, slipper
  - hat, cap, beanie
  - coat, jacket
  - dish, plate, bowl, saucer
  - furniture, seat, table, bed, cabinet, shelf, dresser, closet
  - cutlery, fork, knife, spoon
  - utensil, cutlery
  - appliance, refrigerator, oven, microwave, toaster, kettle, dishwasher, washing machine, coffee
    machine, blender
  - device, computer, phone, screen, remote, tablet, printer
  - fruit, apple, banana, orange, pear, grape, lemon, peach, strawberry, melon, pineapple
  - vegetable, broccoli, carrot, tomato, potato, onion, cucumber, lettuce
  - food, fruit, vegetable, sandwich, pizza, donut, cake, hot dog, bread, cookie, cheese
  - drink, coffee, tea, juice, wine, beer, milk
  - pet, dog, cat, rabbit, hamster
  - animal, pet, bird, horse, sheep, cow, elephant, bear, zebra, giraffe
  - vehicle, car, truck, bus, bicycle, motorcycle, train, boat, airplane, van
  - toy, teddy bear, ball, doll, kite, frisbee
  - room, kitchen, bedroom, bathroom, living room, office, hallway, classroom, library, basement,
    garage, lobby, laboratory, nursery, attic, study, workshop, pantry, studio, cafeteria
  - glass, wine glass, beer glass, water glass, drinking glass, champagne glass, pint glass, shot
    glass, juice glass, whisky glass, cocktail glass

opposites:  # a state, then the states that deny it
  - open, closed, shut
  - on, off
  - clean, dirty
  - tidy, messy, untidy, cluttered
  - full, empty
  - up, down
  - wet, dry
  - bright, dark
  - awake, asleep, sleeping
  - standing, sitting

uncountable:  # these take no "a" and no plural
  - art, artwork, bedding, beer, bread, broccoli, butter, cardboard, cereal, cheese, clothing,
    clutter, cocoa, coffee, concrete, cutlery, dirt, equipment, everything, fabric, fire, flooring,
    fog, food, fruit, fur, furniture, garbage, grass, hair, ice, juice, junk, laundry, leather, lighting,
    linen, luggage, mail, meat, metal, milk, money, nobody, nothing, oil, paint, paper, pasta, plastic,
    rain, rice, rubbish, salt, sand, shampoo, silverware, sky, smoke, snow, soap, someone,
    something, soup, steel, sugar, sunlight, tea, text, tile, toothpaste, trash, wallpaper, water, wine,
    wood, writing

plural:  # these have no singular
  - clothes, headphones, jeans, pants, pliers, scissors, shorts, stairs, sunglasses, trousers
