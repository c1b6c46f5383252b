# DETR and SigLIP 2 find things, SmolVLM asks, and BLIP answers and checks.
# docs/presets.md explains the keys.
format: 2
detector:
  kind: detr
  hub:
    repo: facebook/detr-resnet-50
    revision: 1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b
  side: 320
embedder:
  kind: siglip
  hub:
    repo: google/siglip2-base-patch16-224
    revision: 75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2
asker:
  kind: smolvlm
  hub:
    repo: HuggingFaceTB/SmolVLM-256M-Instruct
    revision: d039ab0d4b9311b617e8ffec1d06c8464364aeb3
  side: 256
  openers:  # one that stands twice is used twice as often
    - What is on the
    - What is in the
    - What is next to the
    - What is behind the
    - What is hanging
    - What is the
    - What is the
    - What kind of
    - What kind of
    - What type of
    - What color is the
    - Where is the
    - Where is the
    - How many
    - How many
    - Is the
answerer:
  kind: blip
  hub:
    repo: Salesforce/blip-vqa-base
    revision: 787b3d35d57e49572baabd22884b3d5a05acf072
  merge: 24
checker: answerer
opening: What kind of room
follow_ups:
  - What kind of {thing}
  - What is on the {thing}
  - What is next to the {thing}
  - What is behind the {thing}
  - Where is the {thing}
thresholds:
  sure: 0.7
  sure_of_own: 0.8
  unknown: 0.12
  worth_saying: 0.62
  absent: 0.0
calibration:
  slope: 0.9149
  intercept: 0.9339
  referee: 0.0
  several: -1.6217
  rival: -0.1833
  premise: 0.1533
  named: 0.1324
  seen: 0.1862
  length: -0.9469
  scene: 0.4025
  agreed: 1.6627
  kinds:
    action: 0.8375
    color: 0.8451
    count: -0.4921
    holding: -0.1255
    identity: -0.5247
    identity above: -0.0113
    identity behind: 0.0271
    identity in: -0.4533
    identity in front of: -0.7997
    identity left of: -0.7936
    identity near: 0.1597
    identity on: -0.4856
    identity under: -0.4387
    kind: 0.4318
    location: 0.823
    material: -0.4332
    other: 0.0519
    place: 0.589
    scene count: -0.9115
    scene description: 0.6431
    scene identity: -1.434
    scene location: 0.5355
    wearing: 1.7266
