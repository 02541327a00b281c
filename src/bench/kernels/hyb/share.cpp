#include "bench/kernels/hyb/share.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "bench/problem/matrices.hpp"
#include "bench/problem/ordering.hpp"

namespace minimove::driver {
namespace {

/// floor(total * part / parts), without overflow.
int64_t fraction(int64_t total, int64_t part, int64_t parts) {
  return total / parts * part + total % parts * part / parts;
}

/// Consecutive ranges, one for each rank.
struct Split {
  std::vector<int64_t> starts;  ///< And the end of the last.

  RowRange of(size_t rank) const { return {starts[rank], starts[rank + 1]}; }
  size_t owner(int64_t index) const {
    return std::upper_bound(starts.begin(), starts.end(), index) - starts.begin() - 1;
  }
};

Split even_split(int64_t count, size_t ranks) {
  Split split;
  for (size_t rank = 0; rank <= ranks; ++rank)
    split.starts.push_back(fraction(count, static_cast<int64_t>(rank), static_cast<int64_t>(ranks)));
  return split;
}

struct Balance {
  Split rows;
  int64_t nnz = 0, first_entry = 0;  ///< The second is this rank's.
};

/// Splits rows so that each rank has about the same number of entries. `ends` has the entries up to the end
/// of each of this rank's rows in `even`, counted from its first.
Balance balance(Team& team, const Split& even, const std::vector<int64_t>& ends) {
  const auto ranks = static_cast<int64_t>(team.size());
  std::string bytes;
  append_value(bytes, ends.empty() ? int64_t{0} : ends.back());
  Balance found{even};
  int64_t before = 0;
  const Names totals = team.gather(std::exchange(bytes, {}));
  for (size_t rank = 0; rank < team.size(); ++rank) {
    if (rank == team.rank) before = found.nnz;
    std::string_view total = totals[rank];
    found.nnz += take_value<int64_t>(total);
  }
  if (found.nnz == 0) return found;

  struct Cut {
    int64_t rank, row, entry;
  };
  for (int64_t rank = 1; rank < ranks; ++rank) {
    const int64_t wanted = fraction(found.nnz, rank, ranks) - before;
    if (wanted < 0 || ends.empty() || wanted >= ends.back()) continue;
    // The nearer end of the row that holds that entry.
    int64_t row = std::upper_bound(ends.begin(), ends.end(), wanted) - ends.begin();
    int64_t entry = row == 0 ? 0 : ends[row - 1];
    if (ends[row] - wanted < wanted - entry) entry = ends[row++];
    append_value(bytes, Cut{rank, even.starts[team.rank] + row, before + entry});
  }
  for (std::string_view cuts : team.gather(bytes)) {
    while (!cuts.empty()) {
      const auto cut = take_value<Cut>(cuts);
      found.rows.starts[cut.rank] = cut.row;
      if (cut.rank == static_cast<int64_t>(team.rank)) found.first_entry = cut.entry;
    }
  }
  return found;
}

/// The rows are made a few at a time, and only their lengths are kept.
std::vector<int64_t> row_ends(const RowMaker& make, const RowRange& range) {
  constexpr int64_t block_rows = 1 << 14;
  std::vector<int64_t> ends;
  for (int64_t first = range.begin; first < range.end; first += block_rows) {
    const Csr block = make({first, std::min(range.end, first + block_rows)});
    const int64_t before = ends.empty() ? 0 : ends.back();
    for (int64_t row = 1; row <= block.rows; ++row) ends.push_back(before + block.row_ptr[row]);
  }
  return ends;
}

struct Rows {
  Csr csr;  ///< With the whole matrix's columns.
  Bytes values;
  Balance balance;
};

Rows rows_of_a(const Case& c, const MatrixSpec& spec, MatrixShape& whole) {
  RowMaker make;
  if (spec.kind == MatrixKind::file) {
    const auto block = std::make_shared<Csr>(read_matrix_file(c, spec));
    whole = {block->rows, block->cols, block->nnz()};
    if (spec.entries != unset) {
      whole = repeated_shape(spec, whole);
      block->values = Numbers();
    }
    const int64_t copies = block->nnz() > 0 ? whole.nnz / block->nnz() : 1;
    make = [block, copies](const RowRange& range) { return rows_of_copies(*block, copies, range); };
  } else {
    whole = estimate_shape(spec);
    make = generator_of(spec, c.seed);
  }
  Team& team = *c.team;
  const Split even = even_split(whole.rows, team.size());
  Rows rows;
  rows.balance = balance(team, even, row_ends(make, even.of(team.rank)));
  whole.nnz = rows.balance.nnz;
  RowRange range = rows.balance.rows.of(team.rank);
  range.first_entry = rows.balance.first_entry;
  rows.csr = make(range);
  rows.values = take_values(c, rows.csr, range.first_entry, whole.rows);
  return rows;
}

Balance balance_columns(Team& team, const Csr& a) {
  const Split even = even_split(a.cols, team.size());
  Team::Mail columns;
  for (const int32_t col : a.col) append_value(columns[even.owner(col)], col);
  std::vector<int64_t> ends(even.of(team.rank).count());
  for (const auto& letter : team.deal(std::move(columns))) {
    for (std::string_view unread = letter.second; !unread.empty();)
      ++ends[take_value<int32_t>(unread) - even.starts[team.rank]];
  }
  for (size_t i = 1; i < ends.size(); ++i) ends[i] += ends[i - 1];
  return balance(team, even, ends);
}

/// Each entry goes to the rank that owns its column. Ranks are heard in order, so the new rows are sorted.
Rows transposed(const Case& c, Rows a, int64_t rows_of_a, bool conjugated) {
  Team& team = *c.team;
  const int64_t size = size_of(c.precision);
  const Balance split = balance_columns(team, a.csr);
  Team::Mail mail;
  for (int64_t row = 0; row < a.csr.rows; ++row) {
    for (int64_t e = a.csr.row_ptr[row]; e < a.csr.row_ptr[row + 1]; ++e) {
      std::string& letter = mail[split.rows.owner(a.csr.col[e])];
      append_value(letter, a.csr.col[e]);
      append_value(letter, static_cast<int32_t>(a.balance.rows.starts[team.rank] + row));
      letter.append(reinterpret_cast<const char*>(a.values.data()) + e * size, size);
    }
  }
  a = Rows();
  mail = team.deal(std::move(mail));
  const RowRange range = split.rows.of(team.rank);
  // These columns of A, without the rows that have nothing in them.
  int64_t nnz = 0;
  for (const auto& letter : mail) nnz += static_cast<int64_t>(letter.second.size()) / (8 + size);
  Csr part{0, range.count()};
  Bytes values(nnz * size);
  std::vector<int32_t> rows;
  for (const auto& letter : std::exchange(mail, {})) {
    for (std::string_view unread = letter.second; !unread.empty(); unread.remove_prefix(size)) {
      const auto col = static_cast<int32_t>(take_value<int32_t>(unread) - range.begin);
      if (const auto row = take_value<int32_t>(unread); rows.empty() || row != rows.back()) {
        rows.push_back(row);
        part.row_ptr.push_back(part.col.size());
      }
      std::memcpy(values.data() + part.col.size() * size, unread.data(), size);
      part.col.push_back(col);
    }
  }
  part.row_ptr.push_back(nnz);
  part.rows = static_cast<int64_t>(rows.size());
  HostMatrix made = transpose_of({std::move(part), std::move(values)}, c.precision, conjugated);
  for (int32_t& col : made.csr.col) col = rows[col];
  made.csr.cols = rows_of_a;
  return {std::move(made.csr), std::move(made.values), split};
}

/// Finds the halo, numbers the columns anew, and agrees with each neighbour on what is sent.
void find_halo(Team& team, const Split& x, Csr& csr, MatrixShare& share) {
  const RowRange own = x.of(team.rank);
  const auto is_own = [&](int64_t col) { return col >= own.begin && col < own.end; };
  std::vector<int32_t>& halo = share.halo;
  std::copy_if(csr.col.begin(), csr.col.end(), std::back_inserter(halo),
               [&](int32_t col) { return !is_own(col); });
  std::sort(halo.begin(), halo.end());
  halo.erase(std::unique(halo.begin(), halo.end()), halo.end());
  halo.shrink_to_fit();
  for (int32_t& col : csr.col)
    col = static_cast<int32_t>(
        is_own(col) ? col - own.begin
                    : own.count() + (std::lower_bound(halo.begin(), halo.end(), col) - halo.begin()));
  share.first_col = own.begin;
  share.own_cols = own.count();
  csr.cols = own.count() + static_cast<int64_t>(halo.size());

  Team::Mail wishes;
  for (const int32_t col : halo) append_value(wishes[x.owner(col)], col);
  const auto list = [](const Team::Mail& mail) {
    std::vector<MatrixShare::Neighbour> neighbours;
    int64_t first = 0;
    for (const auto& [rank, letter] : mail) {
      neighbours.push_back({rank, first, static_cast<int64_t>(letter.size() / sizeof(int32_t))});
      first += neighbours.back().count;
    }
    return neighbours;
  };
  share.sources = list(wishes);
  wishes = team.deal(std::move(wishes));
  share.targets = list(wishes);
  for (const auto& letter : wishes) {
    for (std::string_view unread = letter.second; !unread.empty();)
      share.wanted.push_back(static_cast<int32_t>(take_value<int32_t>(unread) - own.begin));
  }
}

/// The entries of some rows in columns [begin, end), which are numbered from 0.
template <class RowAt>
HostMatrix columns_of(const HostMatrix& a, int64_t size, int64_t rows, const RowAt& row_at, int64_t begin,
                      int64_t end) {
  Csr part{rows, end - begin, Buffer<int64_t>(rows + 1)};
  const auto for_each_entry = [&](int64_t i, const auto& visit) {
    for (int64_t e = a.csr.row_ptr[row_at(i)]; e < a.csr.row_ptr[row_at(i) + 1]; ++e) {
      if (a.csr.col[e] >= begin && a.csr.col[e] < end) visit(e);
    }
  };
  for (int64_t i = 0; i < rows; ++i) {
    part.row_ptr[i + 1] = 0;
    for_each_entry(i, [&](int64_t) { ++part.row_ptr[i + 1]; });
  }
  accumulate_rows(part.row_ptr);
  part.col.resize(part.nnz());
  Bytes values(part.nnz() * size);
  for (int64_t i = 0, to = 0; i < rows; ++i) {
    for_each_entry(i, [&](int64_t e) {
      part.col[to] = static_cast<int32_t>(a.csr.col[e] - begin);
      std::copy_n(a.values.data() + e * size, size, values.data() + to++ * size);
    });
  }
  HostMatrix made(std::move(part), std::move(values));
  made.spec.base = a.spec.base;
  return made;
}

std::vector<int32_t> rows_with_halo(const Csr& a, int64_t own_cols) {
  std::vector<int32_t> rows;
  for (int64_t row = 0; row < a.rows; ++row) {
    if (std::any_of(a.col.data() + a.row_ptr[row], a.col.data() + a.row_ptr[row + 1],
                    [&](int32_t col) { return col >= own_cols; }))
      rows.push_back(static_cast<int32_t>(row));
  }
  return rows;
}

}  // namespace

std::shared_ptr<const HostMatrix> shared_rows(const Case& c, const ProductParameters& own) {
  Team& team = *c.team;
  const auto share = std::make_shared<MatrixShare>();
  Rows rows = rows_of_a(c, own.matrix, share->whole);
  if (own.trans != Trans::n) rows = transposed(c, std::move(rows), share->whole.rows, own.trans == Trans::c);
  share->x_length = own.x_length(share->whole);
  share->y_length = own.y_length(share->whole);
  share->first_row = rows.balance.rows.starts[team.rank];
  // x is split in the same proportions as y, so that a square matrix's diagonal needs no halo.
  Split x = share->y_length > 0 ? rows.balance.rows : even_split(share->x_length, team.size());
  for (int64_t& start : x.starts)
    start = share->y_length > 0 ? fraction(share->x_length, start, share->y_length) : start;
  find_halo(team, x, rows.csr, *share);
  const auto host = std::make_shared<HostMatrix>(std::move(rows.csr), std::move(rows.values));
  host->spec.base = own.base;
  host->share = share;
  return host;
}

SplitRows::SplitRows(const HostMatrix& rows, Precision precision)
    : interior(columns_of(
          rows, size_of(precision), rows.csr.rows, [](int64_t i) { return i; }, 0, rows.share->own_cols)),
      boundary_rows(rows_with_halo(rows.csr, rows.share->own_cols)),
      boundary(columns_of(
          rows, size_of(precision), static_cast<int64_t>(boundary_rows.size()),
          [&](int64_t i) { return boundary_rows[i]; }, rows.share->own_cols, rows.csr.cols)) {}

}  // namespace minimove::driver
