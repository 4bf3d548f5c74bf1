// The model's settings. bench/search_settings.py tries others, with a kernel family left out.
#pragma once

namespace burnish {

struct ModelSettings {
  double exploration = 3.3;  // Standard deviations of doubt that count in a candidate's favour.
  double emphasis = 2.5;     // The power of speed that is modelled: higher looks only at the top.
  double rank_share = 0.5;   // How much of a score is the trial's rank instead.
  double roundness = 1;      // Scales the preference for powers of two.
  double roughness = 0.7;    // How fast time is expected to change from value to value.
};

}  // namespace burnish
