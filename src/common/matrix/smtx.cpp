#include <charconv>

#include "common/matrix/formats.hpp"

namespace minimove::driver {
namespace {

/// The whole numbers of a text. It is not read by lines, since one of those holds all the columns.
class Integers {
 public:
  explicit Integers(InputFile& file) : file_(file), where_(*file.where().file, 1) {
    if (file.starts_with("\xEF\xBB\xBF")) file.read(block_, 3);
    advance();
  }

  /// The line of the last number.
  Location where() const { return where_; }

  /// Grows as they arrive, so a false header cannot make it allocate.
  Buffer<int64_t> read(const char* what, int64_t count) {
    Buffer<int64_t> numbers;
    while (numbers.size() < count) {
      const std::string text = word();
      if (text.empty())
        throw InputError(where_,
                         fmt::format("the file ends after {} of its {} {}", numbers.size(), count, what));
      int64_t number = 0;
      const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
      // The Deep Learning Matrix Collection puts a comma after a size.
      if (error != std::errc() ||
          (stop != text.data() + text.size() && text.substr(stop - text.data()) != ","))
        throw InputError(where_, fmt::format("{} is among the {}, but is not a whole number{}", quote(text),
                                             what, remedy(text)));
      numbers.push_back(number);
    }
    return numbers;
  }

  /// Empty at the end of the file. One that is far too long for a number is cut short.
  std::string word() {
    for (bool comment = false; letter_ != end && (comment || letter_ == '%' || is_blank()); advance())
      comment = letter_ == '%' || (comment && letter_ != '\n' && letter_ != '\r');
    if (letter_ != end) where_.line = line_;
    std::string text;
    for (; letter_ != end && !is_blank(); advance()) {
      if (text.size() == 64) return text + "...";
      text += static_cast<char>(letter_);
    }
    return text;
  }

 private:
  static constexpr int end = -1;

  static const char* remedy(const std::string& word) {
    if (word.find('\0') != std::string::npos) return "; this is binary or UTF-16, so save it as UTF-8 text";
    if (word.find("\xC2\xA0") != std::string::npos) return "; it has a no-break space, so use a plain one";
    return word.find(',') != std::string::npos ? "; put a space between numbers, and no comma inside one"
                                               : "";
  }

  bool is_blank() const { return letter_ == ' ' || (letter_ >= '\t' && letter_ <= '\r'); }

  void advance() {
    if (next_ == held_) {
      held_ = file_.read(block_, sizeof block_);
      next_ = 0;
    }
    const int before = std::exchange(letter_, held_ == 0 ? end : block_[next_++]);
    if (before == '\n' || (before == '\r' && letter_ != '\n')) ++line_;
  }

  InputFile& file_;
  Location where_;
  unsigned char block_[1 << 16];
  size_t next_ = 0, held_ = 0;
  int letter_ = 0;
  long line_ = 1;
};

void check_blocks(const Location& where, const Entries& entries, int64_t nnz) {
  if (nnz > INT32_MAX)
    throw InputError(where, fmt::format("its {} entries are past the limit of {} in blocks", nnz, INT32_MAX));
  const int64_t high = entries.block_rows, wide = entries.block_cols;
  if (std::min(high, wide) < 1 || std::max(high, wide) > INT32_MAX || entries.rows % high != 0 ||
      entries.cols % wide != 0 || nnz % (high * wide) != 0) {
    throw InputError(
        where, fmt::format("blocks of {} x {} do not make up a matrix of {} x {} with {} entries", high, wide,
                           entries.rows, entries.cols, nnz));
  }
}

}  // namespace

Entries read_smtx(InputFile& file, bool blocks) {
  Integers text(file);
  const Buffer<int64_t> sizes = text.read("sizes", 3);
  check_sizes(text.where(), sizes[0], sizes[1], sizes[2]);
  Entries entries{sizes[0], sizes[1]};
  entries.valued = false;
  if (blocks) {
    const Buffer<int64_t> sides = text.read("sides of a block", 2);
    entries.block_rows = sides[0];
    entries.block_cols = sides[1];
    check_blocks(text.where(), entries, sizes[2]);
  }
  const int64_t listed = sizes[2] / (entries.block_rows * entries.block_cols);
  const Buffer<int64_t> pointers = text.read("row pointers", entries.rows / entries.block_rows + 1);
  const Location pointers_line = text.where();
  const Buffer<int64_t> columns = text.read("column indices", listed);
  entries.row = rows_of_entries(pointers_line, pointers, listed, 0);
  entries.col = columns_of_entries(text.where(), columns, entries.cols / entries.block_cols, 0);
  if (const std::string extra = text.word(); !extra.empty())
    throw InputError(text.where(), fmt::format("{} follows the {} column indices that the sizes promise",
                                               quote(extra), listed));
  entries.values.re.resize(listed);
  std::fill(entries.values.re.begin(), entries.values.re.end(), 1.0);
  return entries;
}

}  // namespace minimove::driver
