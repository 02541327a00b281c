#include "common/functions/transfer.hpp"

namespace minimove::driver {

Keys TransferParameters::keys() {
  using slot::Count;
  static const Names memories{"pageable", "pinned"};
  Keys all =
      form.matrix
          ? Keys{{"rows", Count{&rows}}, {"cols", Count{&cols}}, {"lda", Count{&lda}}, {"ldb", Count{&ldb}}}
          : Keys{{"n", Count{&cols}}, {"incx", Count{&lda}}, {"incy", Count{&ldb}}};
  if (form.sets && form.gets) all.push_back({"ldd", Count{&ldd}});
  all.push_back({"elem_size", Count{&elem_size, 1, INT32_MAX}});
  all.push_back({"host_memory", slot::Choice(&host_memory, memories), Shown::bare});
  return all;
}

void TransferParameters::complete(Case& c) {
  const int64_t least = c.check_status ? unset + 1 : 0;
  if (form.matrix) {
    require_count("rows", rows, least);
    require_count("cols", cols, least);
  } else {
    require_n(c, cols, least);
  }
  const auto complete_leading = [&](const char* key, int64_t& value) {
    const int64_t tight = std::max<int64_t>(rows, 1);
    if (value == unset) value = tight;
    if (!c.check_status) require_count(key, value, tight);
  };
  complete_leading(form.matrix ? "lda" : "incx", lda);
  complete_leading(form.matrix ? "ldb" : "incy", ldb);
  if (form.sets && form.gets) complete_leading("ldd", ldd);
  if (elem_size > most_element_bytes)
    throw KeyError("elem_size", "'elem_size' may be at most " + bytes_text(most_element_bytes));
  if (c.sized_by_machine()) return;
  const Route route(*this, c.precision);
  for (size_t stop = 0; route.moves_data() && stop <= route.legs(); ++stop)
    require_addressable(form.matrix ? "cols" : "n",
                        route.extent(stop) * static_cast<double>(route.elem_size));
}

Work TransferParameters::work(const Case& c, const MatrixShape&) const {
  const Route route(*this, c.precision);
  Work work;
  if (!route.moves_data()) return work;
  const auto size = static_cast<double>(route.elem_size);
  work.bytes = static_cast<double>(route.legs()) * static_cast<double>(route.rows) *
               static_cast<double>(route.cols) * size;
  work.least_bytes = work.bytes;
  for (size_t stop = 0; stop <= route.legs(); ++stop) {
    work.working_set += route.touched(stop, 32);
    (route.on_device(stop) ? work.device_bytes : work.host_bytes) += route.extent(stop) * size;
    work.host_bytes += c.verify ? route.extent(stop) * size : 0;
  }
  return work;
}

Keys DuplexParameters::keys() {
  Keys all = TransferParameters::keys();
  all.pop_back();  // host_memory: only pinned memory moves without the host's threads.
  return all;
}

Work DuplexParameters::work(const Case& c, const MatrixShape& shape) const {
  Work work = TransferParameters::work(c, shape);
  work.device_bytes = work.host_bytes = work.device_bytes + work.host_bytes;
  work.host_bytes *= 1.5;
  for (double* part : {&work.bytes, &work.least_bytes, &work.working_set}) *part *= 2;
  return work;
}

Route::Route(const TransferParameters& p, Precision precision)
    : TransferForm(p.form),
      rows(p.rows),
      cols(p.cols),
      elem_size(p.elem_size != unset ? p.elem_size : size_of(precision)),
      leading{p.lda, p.ldb} {
  if (sets && gets) leading.insert(leading.begin() + 1, p.ldd);
}

double Route::touched(size_t stop, double sector) const {
  const double run = static_cast<double>(rows) * static_cast<double>(elem_size);
  return touched_bytes(static_cast<double>(cols), run, leading[stop] > rows ? leading[stop] : 1, sector);
}

}  // namespace minimove::driver
