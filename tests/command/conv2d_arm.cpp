// Compares conv2d's CPU kernels with its reference, for a target that the command cannot run here.
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

// NOLINTBEGIN(bugprone-suspicious-include): kernels have no headers to declare them.
#include "kernels/cpu/direct.cpp"
#include "kernels/cpu/fft.cpp"
#include "kernels/cpu/separable.cpp"
// NOLINTEND(bugprone-suspicious-include)

void convolve(void* out, const void* image, const float* weights, Problem p, float fill,
              bool separable);

namespace {

constexpr float fill = 0.5F;
constexpr int threads = 2;
constexpr int scratch_floats = 1 << 16;  // For each thread: ample for the sizes below.

enum class Kernel : char { direct, separable, fft };

void launch(Kernel kernel, void* out, const void* image, const float* weights, const Problem& p) {
  std::vector<float> scratch(threads * scratch_floats);
  if (kernel == Kernel::fft) {
    std::vector<Spectrum> spectrum(1);
    std::vector<Coverage> coverages(threads);
    transform_filter(spectrum.data(), weights, scratch.data(), p);
    convolve_by_transform(out, image, weights, spectrum.data(), scratch.data(), coverages.data(), p,
                          fill, threads);
  } else {
    const Division division{threads, 192, scratch_floats, 1, p.writes_bytes == 0 ? 1 : 0};
    (kernel == Kernel::direct ? convolve_directly : convolve_separably)(
        out, image, weights, scratch.data(), p, fill, division);
  }
}

bool is_right(Kernel kernel, const Problem& p, std::mt19937& random) {
  const auto fraction = [&] { return std::uniform_real_distribution<float>()(random); };
  const int sides = p.filter_width + p.filter_height;
  const int taps = p.filter_width * p.filter_height;
  std::vector<float> weights(kernel == Kernel::separable ? sides : taps);
  for (float& weight : weights) weight = 4 * fraction() / float(weights.size());

  // Each buffer holds floats or bytes, as the problem says.
  std::vector<float> image(p.planes * p.image_plane);
  for (float& pixel : image) pixel = 200 * fraction() - 40;
  for (const float outlier : {NAN, INFINITY, 1e20F}) image[random() % image.size()] = outlier;
  std::vector<float> got(p.planes * p.out_plane);
  std::vector<float> expected = got;
  launch(kernel, got.data(), image.data(), weights.data(), p);
  convolve(expected.data(), image.data(), weights.data(), p, fill, kernel == Kernel::separable);

  for (long index = 0; index < p.planes * p.out_plane; ++index) {
    const float a = element_at(got.data(), index, p.writes_bytes);
    const float b = element_at(expected.data(), index, p.writes_bytes);
    const float allowed = p.writes_bytes != 0 ? 1 : 2e-3F + 1e-4F * std::abs(b);
    if (std::isnan(b) ? std::isnan(a) : std::isinf(b) ? a == b : std::abs(a - b) <= allowed)
      continue;
    std::printf("kernel %d, %dx%d by %dx%d: element %ld is %g, not %g\n", int(kernel), p.width,
                p.height, p.filter_width, p.filter_height, index, a, b);
    return false;
  }
  return true;
}

Problem draw_problem(int index, std::mt19937& random) {
  const auto up_to = [&](int greatest) { return 1 + int(random() % greatest); };
  Problem p{};
  p.width = p.image_width = up_to(index % 7 == 0 ? 4 : 260);
  p.height = p.image_height = up_to(70);
  p.planes = up_to(2);
  p.filter_width = up_to(index % 3 == 0 ? 5 : 12);
  p.filter_height = index % 3 == 0 ? p.filter_width : up_to(12);
  p.left = p.filter_width / 2;
  p.top = p.filter_height / 2;
  p.border = index % 5;
  p.is_flipped = up_to(2) - 1;
  p.reads_bytes = index % 2;
  p.writes_bytes = index / 2 % 2;
  p.image_pitch = p.out_pitch = p.width + up_to(3);
  p.image_plane = p.out_plane = p.height * p.out_pitch;
  return p;
}

}  // namespace

int main() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases every time.
  for (int index = 0; index < 40; ++index) {
    const Problem problem = draw_problem(index, random);
    for (const Kernel kernel : {Kernel::direct, Kernel::separable, Kernel::fft}) {
      if (!is_right(kernel, problem, random)) return 1;
    }
  }
  return 0;
}
