"""Which nouns mean the same thing, and which name a kind of another.

An embedding cannot say: "cat" lies as close to "dog" as "bag" does to "backpack".
"""

from __future__ import annotations

# The first name of each group stands for the rest.
_SYNONYMS = """
sofa, couch, settee, loveseat; tv, television, telly, tv set, television set; cup, mug, teacup;
refrigerator, fridge; phone, telephone; cell phone, cellphone, mobile, mobile phone, smartphone;
carpet, rug; picture, photo, photograph, painting; counter, countertop, worktop; cabinet, cupboard;
bookshelf, bookcase; bathtub, tub, bath; curtain, drape; pillow, cushion; floor, ground, flooring;
blanket, bedspread, comforter, duvet, quilt; oven, stove, cooker; sink, basin, washbasin;
backpack, rucksack, knapsack, back pack, school bag; handbag, purse; bicycle, bike; faucet, tap;
motorcycle, motorbike; airplane, aeroplane, plane; truck, lorry; car, automobile; donut, doughnut;
plant, potted plant, pottedplant, houseplant, pot plant; remote, remote control, clicker;
bin, trash can, trashcan, garbage can, dustbin, wastebasket, waste basket, wastebin;
teddy bear, teddy; hair dryer, hair drier, hairdryer; toilet, loo, lavatory; tie, necktie;
glasses, spectacles, eyeglasses, specs; closet, wardrobe; microwave, microwave oven;
laptop, laptop computer, notebook computer; coffee machine, coffee maker, coffeemaker;
hot dog, hotdog;
ball, sports ball; dog, puppy, doggy; cat, kitten, kitty; stairs, staircase, stairway;
flashlight, torch; sweater, jumper, pullover; pants, trousers; sneaker, trainer; umbrella, brolly;
nightstand, night stand, bedside table; dresser, chest of drawers; washing machine, washer;
vacuum, vacuum cleaner, hoover; whiteboard, white board; tennis racket, racket, racquet;
person, someone, somebody, anyone, anybody, human, visitor, guest;
living room, lounge, sitting room;
hallway, corridor, hall; bathroom, restroom, washroom; laboratory, lab; garden, yard, backyard
"""
# What a person may call any of the things after the colon.
_KINDS = """
bag: backpack, handbag, suitcase, briefcase, satchel, tote; luggage: suitcase, backpack;
table: desk, nightstand; chair: armchair, stool, recliner;
seat: chair, sofa, bench; phone: cell phone; computer: laptop, pc; screen: monitor, tv;
monitor: tv; light: lamp, chandelier; shelf: bookshelf; picture: poster; bottle: flask;
shoe: sneaker, boot, sandal, slipper; hat: cap, beanie; coat: jacket; dish: plate, bowl, saucer;
furniture: seat, table, bed, cabinet, shelf, dresser, closet; cutlery: fork, knife, spoon;
utensil: cutlery; appliance: refrigerator, oven, microwave, toaster, kettle, dishwasher,
washing machine, coffee machine, blender; device: computer, phone, screen, remote, tablet, printer;
fruit: apple, banana, orange, pear, grape, lemon, peach, strawberry, melon, pineapple;
vegetable: broccoli, carrot, tomato, potato, onion, cucumber, lettuce;
food: fruit, vegetable, sandwich, pizza, donut, cake, hot dog, bread, cookie, cheese;
drink: coffee, tea, juice, wine, beer, milk; pet: dog, cat, rabbit, hamster;
animal: pet, bird, horse, sheep, cow, elephant, bear, zebra, giraffe;
vehicle: car, truck, bus, bicycle, motorcycle, train, boat, airplane, van;
toy: teddy bear, ball, doll, kite, frisbee;
room: kitchen, bedroom, bathroom, living room, office, hallway, classroom, library, basement,
garage, lobby, laboratory, nursery, attic, study, workshop, pantry, studio, cafeteria
"""
_OPPOSITES = """
open: closed, shut; on: off; clean: dirty; tidy: messy, untidy, cluttered; full: empty; up: down;
wet: dry; bright: dark; awake: asleep, sleeping; standing: sitting
"""


def _names(text: str) -> list[str]:
    return [" ".join(name.split()) for name in text.split(",")]


def _table(text: str) -> dict[str, list[str]]:
    rows = (row.split(":") for row in text.split(";"))
    return {name.strip(): _names(others) for name, others in rows}


SYNONYMS = {name: group[0] for group in map(_names, _SYNONYMS.split(";")) for name in group}
KINDS = _table(_KINDS)
OPPOSITES = _table(_OPPOSITES)
KNOWN = frozenset([*SYNONYMS, *KINDS, *(name for names in KINDS.values() for name in names)])


def includes(kind: str, name: str) -> bool:
    """Whether `name` is `kind`, or a kind of it. Both are first names of their groups."""
    return kind == name or any(includes(each, name) for each in KINDS.get(kind, ()))
