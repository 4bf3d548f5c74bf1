// Shares the work among threads: by matrices, rows, columns and slices of K.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#else
inline int omp_get_thread_num() { return 0; }
inline int omp_get_num_threads() { return 1; }
#endif

#include "brief.hpp"
#include "nest.hpp"
#include "streamed.hpp"

[[gnu::noinline]] inline void multiply_region(const Job& job, Byte* room, const Region& region,
                                              Sum* slice) {
  if constexpr (reads_panels_in_place) {
    if (job.plan.takes_brief_tiles()) return multiply_briefly(job, region);
    if (job.plan.is_streamed != 0) return multiply_streamed(job, region, slice);
  }
  Nest(job, room, region, slice).run();
}

// Where part `index` of `parts` starts, to the nearest unit.
inline long boundary(long size, long unit, long index, long parts) {
  if (index == parts) return size;
  return lesser(size, (size * index + parts * unit / 2) / (parts * unit) * unit);
}

// Cuts each matrix of C, so that there are even parts for all the threads.
struct Grid {
  long down = 1, across = 1;
  long column_unit;  // Panels that are packed already cannot be cut.

  explicit Grid(const Job& job) : column_unit(job.weights != nullptr ? panel_width : lanes) {
    const Problem& p = job.p;
    const long wholes = long{p.batch} * job.plan.slices;
    const long threads = job.plan.threads;
    const long parts = wholes % threads == 0 || wholes >= 8 * threads ? 1 : threads;
    double least = std::numeric_limits<double>::infinity();
    for (long each = 1; parts > 1 && each <= parts; ++each) {
      if (parts % each != 0) continue;
      // Fetching a line of B costs about as much as eight rows do, and one of A eight columns.
      const long rows = ceil_div(p.m, each);
      const long columns = lesser(p.n, round_up(ceil_div(p.n, parts / each), column_unit));
      // Threads side by side contend for a cache line in each row, for some 10,000 products' time.
      const double contention = each < parts ? 1e4 / (double(p.taps) * p.k / word_depth + 4) : 0;
      const double cost = double(rows + 8) * double(columns + 8) + double(rows) * contention;
      if (cost > least) continue;
      least = cost;
      down = each;
      across = parts / each;
    }
    if (job.is_requantised()) down *= ceil_div(ceil_div(p.m, down), job.plan.waiting_rows);
  }
};

// What each task computes does not depend on how many threads OpenMP gives.
inline void take_share(const Job& job, Byte* rooms, Sum* slices, long thread, long threads) {
  const Problem& p = job.p;
  const Plan& plan = job.plan;
  const Grid grid(job);
  const long area = long{p.m} * p.n;
  const long tasks = grid.down * grid.across * plan.slices * p.batch;
  const long end = boundary(tasks, 1, thread + 1, threads);
  for (long task = boundary(tasks, 1, thread, threads); task < end; ++task) {
    const long x = task % grid.across;
    const long y = task / grid.across % grid.down;
    const long whole = task / grid.across / grid.down;
    const long slice = whole % plan.slices;
    const Region region{.item = whole / plan.slices,
                        .top = boundary(p.m, 1, y, grid.down),
                        .bottom = boundary(p.m, 1, y + 1, grid.down),
                        .left = boundary(p.n, grid.column_unit, x, grid.across),
                        .right = boundary(p.n, grid.column_unit, x + 1, grid.across),
                        .first_block = boundary(plan.blocks, 1, slice, plan.slices),
                        .last_block = boundary(plan.blocks, 1, slice + 1, plan.slices)};
    multiply_region(job, rooms + thread * plan.room_bytes(), region,
                    plan.slices > 1 ? slices + whole * area : nullptr);
  }
}

inline void merge_share(const Job& job, const Sum* slices, long thread, long threads) {
  const Problem& p = job.p;
  const long area = long{p.m} * p.n;
  const long top = boundary(p.m, 1, thread, threads);
  const long bottom = boundary(p.m, 1, thread + 1, threads);
  for (long item = 0; item < p.batch; ++item) {
    job.merge({slices + item * job.plan.slices * area + top * p.n, p.n, job.plan.slices, area},
              {item, top, bottom, 0, p.n});
  }
}

// All that threads read of a job. Each line comes from the caller's core, which is slow, so they
// are side by side, to be fetched at once, and away from the stack that it goes on writing to.
class alignas(2 * line_bytes) SharedJob {
 public:
  explicit SharedJob(const Job& job)
      : p_(job.p),
        with_(job.with),
        plan_(job.plan),
        job_{job.c,      job.adds_c,  job.a, job.b, job.weights, job.bias,
             job.scales, job.offsets, p_,    with_, plan_} {}

  const Job& fetch() const {
    UNROLLED for (unsigned at = 0; at < sizeof *this; at += line_bytes) {
      __builtin_prefetch(reinterpret_cast<const Byte*>(this) + at);
    }
    return job_;
  }

 private:
  Problem p_;
  Scalars with_;
  Plan plan_;
  Job job_;
};

[[gnu::noinline]] inline void multiply_in_blocks(const Job& job, Byte* rooms) {
  const Problem& p = job.p;
  const Plan& plan = job.plan;
  if (plan.threads == 1 && (!job.is_requantised() || p.m <= plan.waiting_rows)) {
    for (long item = 0; item < p.batch; ++item) {
      multiply_region(job, rooms, {item, 0, p.m, 0, p.n, 0, plan.blocks}, nullptr);
    }
    return;
  }
  auto* slices = reinterpret_cast<Sum*>(rooms + long{plan.threads} * plan.room_bytes());
  // Sharing a short merge would not pay for its barrier.
  const bool shares_merge = plan.slices > 1 && long{p.m} * p.n * plan.slices > 32'768;
  const SharedJob launch(job);
#pragma omp parallel num_threads(plan.threads) firstprivate(rooms, slices, shares_merge)
  {
    const Job& job = launch.fetch();
    take_share(job, rooms, slices, omp_get_thread_num(), omp_get_num_threads());
    if (shares_merge) {
#pragma omp barrier
      merge_share(job, slices, omp_get_thread_num(), omp_get_num_threads());
    }
  }
  if (plan.slices > 1 && !shares_merge) merge_share(job, slices, 0, 1);
}
