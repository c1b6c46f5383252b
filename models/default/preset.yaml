# DETR and SigLIP 2 find things, SmolVLM asks, and BLIP answers and checks.
# docs/models.md explains the keys.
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
  lora: asker.safetensors
answerer:
  kind: blip
  hub:
    repo: Salesforce/blip-vqa-base
    revision: 787b3d35d57e49572baabd22884b3d5a05acf072
  merge: 24
checker: answerer
thresholds:
  sure: 0.7
  unknown: 0.07
  worth_saying: 0.8
  absent: 0.0
calibration:
  slope: 0.9286
  intercept: 0.3396
  referee: 0.0
  several: -0.3243
  rival: -0.254
  premise: 0.2672
  named: 0.1837
  boxed: -0.6112
  seen: 0.4989
  length: -0.1857
  own: 1.6087
  scene: 0.1443
  agreed: 0.5803
  kinds:
    color: 0.8512
    count: -0.1546
    identity: 0.096
    identity above: -0.1621
    identity behind: -0.3089
    identity in: 0.3347
    identity in front of: -0.7678
    identity left of: -0.6858
    identity near: -0.4702
    identity on: -0.9234
    identity under: 0.6477
    location: 0.6197
    material: 0.2702
    other: -0.0796
    own action: 0.3243
    own color: -0.5311
    own holding: -0.9143
    own identity: -0.7114
    own identity above: -0.2501
    own identity behind: -0.3329
    own identity in: 0.2142
    own identity in front of: 0.0721
    own identity near: 0.9264
    own identity on: 0.3642
    own identity under: -0.103
    own kind: 0.3229
    own location: 0.9013
    own material: -0.2227
    own other: -0.1205
    own place: 0.1363
    own scene description: -0.344
    own scene identity: 0.246
    own scene location: 0.117
    own scene place: 0.5173
    own wearing: 1.4229
    own who: -0.4262
    scene count: 0.2185
    scene identity: -0.3686
