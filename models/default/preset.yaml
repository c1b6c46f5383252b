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
  unknown: 0.12
  worth_saying: 0.76
  absent: 0.0
calibration:
  slope: 0.7397
  intercept: 0.2037
  referee: 0.0
  several: -0.3631
  rival: -0.4127
  premise: 0.1542
  named: 0.342
  boxed: -0.4454
  seen: 0.5091
  length: -0.3968
  own: 1.2361
  scene: 0.183
  agreed: 0.5103
  kinds:
    color: 0.8996
    count: -0.1159
    identity: 0.186
    identity above: -0.1441
    identity behind: -0.2728
    identity in: 0.4626
    identity in front of: -0.7137
    identity left of: -0.7198
    identity near: -0.482
    identity on: -0.8807
    identity under: 0.7075
    location: 0.5747
    material: 0.2993
    other: -0.1016
    own action: 0.6121
    own color: -0.0762
    own holding: -0.7281
    own identity: -0.7095
    own identity above: -0.6102
    own identity behind: -0.2151
    own identity in: -0.8244
    own identity in front of: 1.0617
    own identity near: -0.2524
    own identity on: -0.037
    own identity under: -0.6831
    own kind: 0.375
    own location: 1.2828
    own material: 0.1849
    own other: -0.157
    own place: -0.0649
    own scene description: -0.1798
    own scene identity: 0.1829
    own scene place: 0.7283
    own wearing: 1.496
    own who: -0.1497
    scene count: 0.2103
    scene identity: -0.3839
