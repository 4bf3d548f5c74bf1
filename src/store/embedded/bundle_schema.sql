CREATE TABLE IF NOT EXISTS weights (
  recipe TEXT NOT NULL,
  shape  TEXT NOT NULL,
  weight REAL NOT NULL,
  PRIMARY KEY (recipe, shape)
);

CREATE TABLE IF NOT EXISTS surveys (
  digest TEXT PRIMARY KEY,
  result TEXT NOT NULL
);
