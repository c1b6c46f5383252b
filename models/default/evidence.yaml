# Written by `python -m training.perception fit`. See docs/training.md.
format: 1
noun:
  detector: {intercept: -2.003, score: 0.813, size: -0.188}
  embedder: {intercept: 0.647, match: 0.237, share: 0.492}
  checker: {intercept: -2.004, 'yes': 0.872}
  detector embedder: {intercept: -0.191, score: 0.408, size: -0.287, match: 0.164, share: 0.362}
  detector checker: {intercept: -1.974, score: 0.402, size: -0.209, 'yes': 0.599}
  embedder checker: {intercept: -0.389, match: 0.112, share: 0.288, 'yes': 0.573}
  detector embedder checker: {intercept: -0.831, score: 0.258, size: -0.258, match: 0.082, share: 0.281,
    'yes': 0.416}
box:
  detector: {intercept: 1.393, score: 0.696, size: 0.67}
  detector embedder: {intercept: 1.657, score: 0.655, size: 0.64, match: 0.032, share: 0.041}
listed: 0.67
asked: 0.891
