#include "minimove/hyb/tuned/gathers.hpp"
#include "minimove/core/reductions.hpp"

namespace minimove::detail {
namespace {

/// A place in [0, count). The golden ratio spreads the samples without falling in step with a periodic
/// matrix.
KOKKOS_INLINE_FUNCTION int64_t sample_of(int64_t sample, int64_t count) {
  const double fraction = (static_cast<uint32_t>(sample + 1) * 2654435769U) / 4294967296.0;
  return static_cast<int64_t>(fraction * static_cast<double>(count));
}

/// The share of gathers that need a sector of x which none shortly before them needed.
double new_sector_share(const Exec& exec, const EntryList& entries, int per_sector) {
  const int64_t stretch = smaller<int64_t>(tuning::gather_stretch, entries.count);
  const int64_t samples = smaller<int64_t>(tuning::gather_samples, entries.count / stretch) * stretch;
  const int64_t fresh = reduce<Reduction::sum>(
      exec, "minimove::plan::sample_sectors", samples, KOKKOS_LAMBDA(int64_t i)->int64_t {
        const int32_t* columns = &entries.columns(sample_of(i / stretch, entries.count - stretch + 1));
        const int32_t first = columns[i % stretch] / per_sector * per_sector;
        for (int64_t k = 0; k < i % stretch; ++k) {
          if (columns[k] >= first && columns[k] - first < per_sector) return 0;
        }
        return 1;
      });
  return static_cast<double>(fresh) / static_cast<double>(samples);
}

/// Whether most entries lie in rows whose columns are spread over much of x.
bool rows_are_spread(const Exec& exec, const EntryList& entries, int64_t cols) {
  const int64_t spread = reduce<Reduction::sum>(
      exec, "minimove::plan::sample_spread", tuning::gather_samples, KOKKOS_LAMBDA(int64_t i)->int64_t {
        const int64_t row = entries.row_of(sample_of(i, entries.count));
        const int64_t quarter = entries.length(row) / 4;
        const int64_t reach = int64_t{entries.columns(entries.row_begin(row + 1) - 1 - quarter)} -
                              entries.columns(entries.row_begin(row) + quarter);
        return larger(reach, -reach) > cols / tuning::spread_parts ? 1 : 0;
      });
  return spread > tuning::gather_samples / 2;
}

int64_t columns_used_at_least(const Exec& exec, const Span<const int64_t>& uses, int64_t least) {
  return reduce<Reduction::sum>(
      exec, "minimove::plan::count_hot", uses.extent(0),
      KOKKOS_LAMBDA(int64_t column)->int64_t { return uses(column) >= least ? 1 : 0; });
}

/// Chooses up to `most` columns, if they have enough of the entries, as a graph's hubs do.
bool choose_hot_columns(const Exec& exec, const EntryList& entries, int64_t cols, int64_t most,
                        int64_t least_entries, Gathers& gathers) {
  const int64_t samples = smaller<int64_t>(tuning::hot_samples, entries.count);
  const auto counts = allocate<int64_t>("minimove::plan::column_uses", cols + 1, exec);
  const Span<int64_t> uses = counts;
  Kokkos::deep_copy(exec, uses, 0);
  for_each(
      exec, "minimove::plan::sample_columns", samples, KOKKOS_LAMBDA(int64_t i) {
        const int64_t step = entries.count / samples;
        Kokkos::atomic_add(&uses(entries.columns(i * entries.count / samples + sample_of(i, step))),
                           int64_t{1});
      });
  int64_t least = 2;
  for (int64_t enough = samples / most + 2; least < enough;) {
    const int64_t middle = (least + enough) / 2;
    const bool too_many = columns_used_at_least(exec, uses, middle) > most;
    (too_many ? least : enough) = too_many ? middle + 1 : middle;
  }
  const int64_t hits = reduce<Reduction::sum>(
      exec, "minimove::plan::count_hits", cols,
      KOKKOS_LAMBDA(int64_t column)->int64_t { return uses(column) >= least ? uses(column) - 1 : 0; });
  const double share = static_cast<double>(hits) / static_cast<double>(samples);
  if (share < tuning::least_hot_share ||
      share * static_cast<double>(entries.count) < static_cast<double>(least_entries))
    return false;

  for_each(
      exec, "minimove::plan::mark_hot", cols,
      KOKKOS_LAMBDA(int64_t column) { uses(column) = uses(column) >= least ? 1 : 0; });
  gathers.hot_before = counts;
  gathers.hot_columns = allocate<int32_t>("minimove::plan::hot_columns",
                                          exclusive_scan(exec, "minimove::plan::scan_hot", uses), exec);
  const Span<int32_t> hot = gathers.hot_columns;
  for_each(
      exec, "minimove::plan::list_hot", cols, KOKKOS_LAMBDA(int64_t column) {
        if (uses(column + 1) > uses(column)) hot(uses(column)) = static_cast<int32_t>(column);
      });
  return true;
}

/// Sorts the rows by their first column. In a mesh, the rows that share one are all neighbours of that node,
/// and so share many more, however the nodes are numbered. Every row must have an entry.
bool choose_clusters(const Exec& exec, const EntryList& entries, int64_t cols, int per_sector,
                     double most_share, Gathers& gathers) {
  const int64_t rows = entries.rows;
  const auto counts = allocate<int64_t>("minimove::plan::cluster_begin", cols + 1, exec);
  Kokkos::deep_copy(exec, counts, 0);
  // The cursors lie one element along, so each finishes as the start of the next cluster.
  const Span<int64_t> begin = counts, cursors(counts.data() + 1, cols);
  for_each(
      exec, "minimove::plan::count_clusters", rows, KOKKOS_LAMBDA(int64_t row) {
        Kokkos::atomic_add(&cursors(entries.columns(entries.row_begin(row))), int64_t{1});
      });
  if (columns_used_at_least(exec, cursors, tuning::most_cluster_rows + 1) > 0) return false;
  exclusive_scan(exec, "minimove::plan::scan_clusters", cursors);

  const auto orders = allocate<int32_t>("minimove::plan::cluster_rows", rows, exec);
  const auto row_order = allocate<int32_t>("minimove::plan::row_order", rows, exec);
  const auto row_places = allocate<int32_t>("minimove::plan::row_places", rows, exec);
  const Span<int32_t> members = orders, order = row_order, places = row_places;
  for_each(
      exec, "minimove::plan::fill_clusters", rows, KOKKOS_LAMBDA(int64_t row) {
        members(Kokkos::atomic_fetch_add(&cursors(entries.columns(entries.row_begin(row))), int64_t{1})) =
            static_cast<int32_t>(row);
      });
  // The atomics left each cluster in no fixed order, and the order decides how a row's sum is rounded.
  for_each(
      exec, "minimove::plan::order_clusters", rows, KOKKOS_LAMBDA(int64_t row) {
        const int32_t cluster = entries.columns(entries.row_begin(row));
        int64_t place = begin(cluster);
        for (int64_t i = begin(cluster); i < begin(cluster + 1); ++i) place += members(i) < row ? 1 : 0;
        order(place) = static_cast<int32_t>(row);
        places(row) = static_cast<int32_t>(place);
      });
  const Entries clustered = reorder_rows(exec, entries, order);
  if (new_sector_share(exec, clustered.list(), per_sector) > most_share) return false;
  gathers.row_places = row_places;
  gathers.row_order = row_order;
  gathers.clustered = clustered;
  return true;
}

int64_t rows_with_entries(const Exec& exec, const EntryList& entries) {
  return reduce<Reduction::sum>(
      exec, "minimove::plan::count_used_rows", entries.rows,
      KOKKOS_LAMBDA(int64_t row)->int64_t { return entries.length(row) > 0 ? 1 : 0; });
}

}  // namespace

Gathers choose_gathers(const Exec& exec, const EntryList& entries, int64_t cols, int value_bytes,
                       const Method& method) {
  Gathers gathers;
  const int64_t x_bytes = cols * value_bytes;
  const int64_t near_bytes = method.thresholds.near_cache_bytes;
  const int64_t far_bytes = cache_share(method, exec, method.thresholds.panel_share);
  const int64_t near_panels = near_bytes >= value_bytes ? ceil_div(x_bytes, near_bytes) : 1;
  const int64_t far_panels = far_bytes > 0 ? ceil_div(x_bytes, far_bytes) : 1;
  // What one more pass must have, to pay for its launch.
  const int64_t pass_entries = larger<int64_t>(1, method.thresholds.launch_bytes / tuning::gather_gain_bytes);
  // Whether it matters that gathers are scattered. On a CPU that also depends on a pass of several vectors.
  const bool crowded = near_panels > 1 || (method.processor == Processor::cpu &&
                                           tuning::cpu_vectors_apart * x_bytes >
                                               cache_share(method, exec, tuning::cpu_crowding_share));
  if ((!crowded && far_panels < 2) || entries.count < pass_entries) return gathers;

  const int64_t rows = rows_with_entries(exec, entries);
  const int64_t mean = entries.count / rows;
  const bool spread = rows_are_spread(exec, entries, cols);
  const auto per_sector =
      static_cast<int>(std::clamp<int64_t>(method.thresholds.gather_bytes / value_bytes, 1, 64));
  const double share = crowded ? new_sector_share(exec, entries, per_sector) : 0;
  gathers.often_miss = share > tuning::missing_share;
  const bool scattered = near_panels > 1 && share > tuning::scattered_share;
  if (scattered) {
    if (spread &&
        near_panels <= std::min<int64_t>({tuning::most_near_panels, mean / tuning::least_near_entries,
                                          entries.count / pass_entries})) {
      gathers.panels = static_cast<int>(near_panels);
      gathers.stay_scattered = true;
      return gathers;
    }
    // Both of these count the uses of every column.
    const bool countable = cols <= tuning::most_columns_an_entry * entries.count;
    if (countable &&
        choose_hot_columns(exec, entries, cols, near_bytes / value_bytes, 2 * pass_entries, gathers))
      return gathers;
    const double most_share =
        tuning::cluster_share * share - tuning::cluster_row_gathers / static_cast<double>(mean);
    if (countable && rows == entries.rows &&
        choose_clusters(exec, entries, cols, per_sector, most_share, gathers))
      return gathers;
  }
  const auto panels = std::min<int64_t>(
      {far_panels, tuning::most_far_panels, mean / tuning::least_far_entries, entries.count / pass_entries});
  if (spread && panels > 1) gathers.panels = static_cast<int>(panels);
  gathers.stay_scattered = gathers.panels == 1 && scattered;
  return gathers;
}

}  // namespace minimove::detail
