#include <charconv>
#include <cmath>
#include <vector>

#include "common/matrix/formats.hpp"
#include "common/support/numbers.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_comment_bytes = 64 << 20;

/// The blank-separated fields of a line. A fault is a std::invalid_argument.
class Fields {
 public:
  explicit Fields(std::string_view line = {}) : at_(line.data()), end_(line.data() + line.size()) {
    skip_blanks();
  }

  bool done() const { return at_ == end_ || *at_ == '%'; }

  std::string_view word() {
    const char* begin = at_;
    while (at_ != end_ && !is_blank(*at_)) ++at_;
    const std::string_view text(begin, at_ - begin);
    skip_blanks();
    return text;
  }

  template <class Number>
  Number number(const char* what) {
    Number value{};
    const auto [stop, error] = std::from_chars(at_, end_, value);
    if (error == std::errc() && (stop == end_ || is_blank(*stop))) {
      at_ = stop;
      skip_blanks();
      return value;
    }
    if (done()) throw std::invalid_argument(fmt::format("the line ends before its {}", what));
    std::string_view text = word();
    if (text.size() > 2 && text.front() == '"' && text.back() == '"') text = text.substr(1, text.size() - 2);
    try {
      return std::is_integral_v<Number> ? static_cast<Number>(parse_integer(text))
                                        : static_cast<Number>(parse_real(with_exponent_letter(text)));
    } catch (const std::invalid_argument& cause) {
      throw std::invalid_argument(fmt::format("the {} {}", what, cause.what()));
    }
  }

  void finish() {
    if (!done())
      throw std::invalid_argument("the line has an extra field, " + quote(word()) +
                                  ", which its banner does not allow");
  }

 private:
  /// Fortran leaves the letter out before an exponent of three digits, as in 2.5000-120.
  static std::string with_exponent_letter(std::string_view text) {
    std::string number(text);
    const size_t sign = text.find_last_not_of("0123456789");
    if (sign > 1 && sign != std::string::npos && sign + 4 == text.size() &&
        (text[sign] == '-' || text[sign] == '+') && text.find_first_not_of("0123456789.", 1) == sign &&
        text.find('.') < sign)
      number.insert(sign, "e");
    return number;
  }

  static bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }
  const char *at_, *end_;
};

size_t banner_choice(Fields& fields, const char* what, const Names& names) {
  const std::string word = lower(fields.word());
  const auto found = std::find(names.begin(), names.end(), word);
  if (found != names.end()) return found - names.begin();
  throw std::invalid_argument(
      word.empty() ? fmt::format("the banner ends before its {}: {}", what, join(names, ", "))
                   : fmt::format("unknown {} {}; {}", what, quote(word), suggest(word, names)));
}

class MarketReader {
 public:
  explicit MarketReader(InputFile& file, int64_t sought_element = -1)
      : file_(file), sought_element_(sought_element) {}
  long sought_line = 0;

  Entries read() {
    try {
      read_banner();
      const int64_t promised = read_sizes();
      const long size_line = file_.line();
      for (int64_t e = 0; e < promised; ++e) {
        if (!next_data_line()) {
          throw std::invalid_argument(fmt::format(
              "the file ends after {} of the {} entries that line {} promises", e, promised, size_line));
        }
        read_entry();
      }
      if (next_data_line())
        throw std::invalid_argument(
            fmt::format("more entries than the {} that line {} promises", promised, size_line));
      if (first_upper_line_ != 0 && has_lower_) refuse_entries_in_both_triangles();
    } catch (const std::invalid_argument& error) {
      throw InputError(file_.where(), has_no_break_space() ? "this line has a no-break space; use a plain one"
                                                           : error.what());
    }
    return std::move(entries_);
  }

 private:
  bool has_no_break_space() const { return line_.find("\xC2\xA0") != std::string::npos; }

  bool next_line() {
    line_ = {};
    if (!file_.read_line(line_)) return false;
    fields_ = Fields(line_);
    if (fields_.done() && (skipped_ += line_.size() + 1) > most_comment_bytes + 8 * entries_.row.size()) {
      throw std::invalid_argument("comments and blank lines are past the limit of " +
                                  bytes_text(most_comment_bytes));
    }
    return true;
  }

  bool next_data_line() {
    while (next_line()) {
      if (!fields_.done()) return true;
    }
    return false;
  }

  void read_banner() {
    for (std::string word; word != "%%matrixmarket" && word != "%matrixmarket";
         word = lower(fields_.word())) {
      const bool spoilt = word.find("%matrixmarket") < 2 && has_no_break_space();
      if (spoilt || !next_line() || !fields_.done()) {
        throw std::invalid_argument(
            "not a Matrix Market file: it must start with a banner such as "
            "'%%MatrixMarket matrix coordinate real general'");
      }
    }
    vector_ = banner_choice(fields_, "object", {"matrix", "vector"}) == 1;
    array_ = banner_choice(fields_, "format", {"coordinate", "array"}) == 1;
    const size_t field = banner_choice(
        fields_, "field", {"pattern", "complex", "integer", "real", "double", "unsigned-integer"});
    pattern_ = field == 0;
    entries_.complex = field == 1;
    integer_ = field == 2;
    unsigned_ = field == 5;
    entries_.symmetry = static_cast<Symmetry>(
        banner_choice(fields_, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
    fields_.finish();
    if (array_ && pattern_) throw std::invalid_argument("an array cannot have the field 'pattern'");
  }

  int64_t read_sizes() {
    if (!next_data_line()) throw std::invalid_argument("the file ends before the line of sizes");
    const int64_t rows = entries_.rows = fields_.number<int64_t>("number of rows");
    // A vector may leave out its one column. If it then gives no number of entries, it lists them all.
    const bool one_size = fields_.done() && (vector_ || array_);
    const int64_t second = one_size ? 1 : fields_.number<int64_t>("number of columns");
    one_index_ = vector_ && !array_ && fields_.done();
    const int64_t cols = entries_.cols = one_index_ ? 1 : second;
    const int64_t listed = array_        ? 0
                           : !one_index_ ? fields_.number<int64_t>("number of entries")
                           : one_size    ? rows
                                         : second;
    fields_.finish();
    check_sizes(file_.where(), rows, cols, listed);
    if (entries_.symmetry != Symmetry::general && rows != cols) {
      throw std::invalid_argument(
          fmt::format("a matrix with a symmetry must be square, but this is {} x {}", rows, cols));
    }
    if (!array_) return listed;
    next_row_ = first_stored_row(0);
    if (entries_.symmetry == Symmetry::general) return rows * cols;
    return rows * (entries_.symmetry == Symmetry::skew ? rows - 1 : rows + 1) / 2;
  }

  int64_t first_stored_row(int64_t col) const {
    return entries_.symmetry == Symmetry::general ? 0 : entries_.symmetry == Symmetry::skew ? col + 1 : col;
  }

  int32_t read_index(const char* what, int64_t size) {
    const auto index = fields_.number<int64_t>(what);
    if (index < 1 || index > size)
      throw std::invalid_argument(fmt::format("the {} is {}, outside 1 to {}", what, index, size));
    return static_cast<int32_t>(index - 1);
  }

  void read_entry() {
    if (array_ && next_row_ >= entries_.rows) next_row_ = first_stored_row(++next_col_);
    const auto row = array_ ? static_cast<int32_t>(next_row_++) : read_index("row index", entries_.rows);
    const auto col = array_       ? static_cast<int32_t>(next_col_)
                     : one_index_ ? 0
                                  : read_index("column index", entries_.cols);
    const double re = pattern_   ? 1
                      : integer_ ? static_cast<double>(fields_.number<int64_t>("value"))
                                 : fields_.number<double>("value");
    // It may be past the range of a signed integer, and so is read as a real.
    if (unsigned_ && (re < 0 || re >= HUGE_VAL || re != std::floor(re)))
      throw std::invalid_argument(fmt::format("the value {} is not an unsigned integer", re));
    const double im = entries_.complex ? fields_.number<double>("imaginary part") : 0;
    if (pattern_ && !fields_.done() && fields_.number<double>("value") != 1)
      throw std::invalid_argument("the line has a value other than 1, but its banner says 'pattern'");
    fields_.finish();
    if (entries_.symmetry != Symmetry::general) {
      if (row == col && entries_.symmetry == Symmetry::skew && (re != 0 || im != 0)) {
        throw std::invalid_argument("a skew-symmetric matrix has only zeros on its diagonal");
      }
      if (row < col && first_upper_line_ == 0) first_upper_line_ = file_.line();
      has_lower_ = has_lower_ || row > col;
    }
    if (int64_t{row} + col == sought_element_) sought_line = file_.line();
    entries_.row.push_back(row);
    entries_.col.push_back(col);
    entries_.values.re.push_back(re);
    if (entries_.complex) entries_.values.im.push_back(im);
  }

  /// Mirroring such a file would silently double its values.
  void refuse_entries_in_both_triangles() const {
    std::vector<std::pair<int32_t, int32_t>> mirrored;
    for (int64_t e = 0; e < entries_.row.size(); ++e) {
      if (entries_.row[e] < entries_.col[e]) mirrored.emplace_back(entries_.col[e], entries_.row[e]);
    }
    std::sort(mirrored.begin(), mirrored.end());
    for (int64_t e = 0; e < entries_.row.size(); ++e) {
      if (!std::binary_search(mirrored.begin(), mirrored.end(), std::pair(entries_.row[e], entries_.col[e])))
        continue;
      Location where = file_.where();
      where.line = first_upper_line_;
      throw InputError(
          where,
          fmt::format(
              "entry ({}, {}) is listed in both triangles; list only one, or call the matrix 'general'",
              entries_.row[e] + 1, entries_.col[e] + 1));
    }
  }

  InputFile& file_;
  int64_t sought_element_;
  std::string_view line_;
  Fields fields_;
  Entries entries_;
  bool array_ = false, pattern_ = false, integer_ = false, unsigned_ = false, has_lower_ = false;
  bool vector_ = false, one_index_ = false;
  int64_t next_row_ = 0, next_col_ = 0;
  long first_upper_line_ = 0;
  size_t skipped_ = 0;
};

}  // namespace

Entries read_matrix_market(InputFile& file) { return MarketReader(file).read(); }

Location locate_vector_element(const std::string& path, int64_t index) {
  InputFile file(path, Unpacker::Archives::opened);
  MarketReader reader(file, index);
  reader.read();
  return Location(*file.where().file, reader.sought_line);
}

}  // namespace minimove::driver
