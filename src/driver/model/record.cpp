#include "driver/model/record.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

namespace minimove::driver {

Record::Record(const Json& record) : reason(one_line(record.value("reason", ""))), text(dump(record)) {
  figures.index = record.at("case");
  figures.rank = record.at("rank");
  figures.state = state_named(record.at("status"));
  if (record.contains("soak")) {
    figures.passes = record["soak"].at("passes");
    figures.drift = record["soak"].at("drift");
  }
  if (!record.contains("seconds")) return;
  const Json& seconds = record["seconds"];
  figures.samples = static_cast<int64_t>(seconds.at("samples").size());
  figures.median = seconds.at("median");
  figures.min = seconds.at("min");
  figures.spread = seconds.at("spread");
  figures.rate = record.at("gbytes_per_s");
  figures.sustained = figures.rate;
  if (record.contains("soak")) {
    const double late = Trend{record["soak"].at("medians").get<std::vector<double>>()}.last_quarter();
    if (late > figures.median) figures.sustained *= figures.median / late;
  }
  figures.gflops = record.at("gflops_per_s");
  figures.share = record.at("share_of_ceiling");
  figures.working_set = record.at("working_set_bytes");
  figures.cache_multiple = record.at("cache_multiple");
  figures.fits_in_cache = record.at("fits_in_cache");
  figures.beyond_hardware = record.at("beyond_hardware");
}

// Every rank runs the same binary, so the figures travel as bytes. A reason never holds a newline.
std::string Record::pack() const {
  return std::string(reinterpret_cast<const char*>(&figures), sizeof figures)
      .append(reason)
      .append("\n")
      .append(text);
}

Record Record::unpack(std::string_view message) {
  Record record;
  std::memcpy(&record.figures, message.data(), sizeof record.figures);
  message.remove_prefix(sizeof record.figures);
  record.reason = message.substr(0, message.find('\n'));
  record.text = message.substr(record.reason.size() + 1);
  return record;
}

}  // namespace minimove::driver
