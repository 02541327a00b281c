// Two points share a Delaunay edge if their Voronoi cells share a face. Each point's cell is found on its
// own, by cutting a box with the planes halfway to ever farther points, until none can reach it.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "bench/problem/mesh.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

using Vector = std::array<double, 3>;
using Place = std::array<int, 3>;

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Another point, as seen from the one whose cell is being made.
struct Neighbour {
  Vector offset;
  double distance2;
  TileEdge edge;
};

/// The points of a tile, sorted into unit boxes of about two each. In two dimensions, every z is 0.
class Points {
 public:
  Points(int64_t count, int dimensions, const Random& random)
      : side(static_cast<int>(std::max<int64_t>(1, whole_root(count / 2, dimensions)))),
        flat(dimensions == 2),
        at(count),
        first_(box_of({side - 1, side - 1, flat ? 0 : side - 1}) + 3) {
    const auto drawn = [&](int64_t i) {
      Vector point{};
      for (int axis = 0; axis < dimensions; ++axis)
        point[axis] = side * unit_interval(random.at(3 * i + axis));
      return point;
    };
    // Counted two elements along, so that each box's cursor finishes as the next box's start.
    for (int64_t i = 0; i < count; ++i) ++first_[box_of(place_of(drawn(i))) + 2];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (int64_t i = 0; i < count; ++i) at[first_[box_of(place_of(drawn(i))) + 1]++] = drawn(i);
  }

  /// Adds the points nearer than the root of `reach2`, from the boxes that are `ring` boxes away.
  void gather(int64_t centre, int ring, double reach2, std::vector<Neighbour>& found) const {
    const Place home = place_of(at[centre]);
    const int depth = flat ? 0 : ring;
    for (int z = -depth; z <= depth; ++z) {
      for (int y = -ring; y <= ring; ++y) {
        const bool on_ring = std::abs(y) == ring || std::abs(z) == ring;
        for (int x = -ring; x <= ring; x += on_ring ? 1 : 2 * ring)
          gather_box(centre, {home[0] + x, home[1] + y, home[2] + z}, reach2, found);
      }
    }
  }

  const int side;
  const bool flat;
  std::vector<Vector> at;

 private:
  Place place_of(const Vector& point) const {
    const auto whole = [&](double x) { return std::min(side - 1, static_cast<int>(x)); };
    return {whole(point[0]), whole(point[1]), whole(point[2])};
  }
  int box_of(const Place& place) const { return (place[2] * side + place[1]) * side + place[0]; }

  void gather_box(int64_t centre, Place place, double reach2, std::vector<Neighbour>& found) const {
    TileEdge edge{};
    Vector origin = at[centre];
    for (int axis = 0; axis < 3; ++axis) {
      for (; place[axis] < 0; place[axis] += side) --edge.step[axis];
      for (; place[axis] >= side; place[axis] -= side) ++edge.step[axis];
      origin[axis] -= edge.step[axis] * side;
    }
    const int box = box_of(place);
    for (edge.point = first_[box]; edge.point < first_[box + 1]; ++edge.point) {
      const Vector& point = at[edge.point];
      const Vector offset{point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]};
      const double distance2 = dot(offset, offset);
      if (edge.point != centre && distance2 < reach2) found.push_back({offset, distance2, edge});
    }
  }

  std::vector<int32_t> first_;
};

/// A convex polyhedron about the origin, kept as its corners and the three faces that meet at each.
class Cell {
 public:
  /// A point's own copies bound it to a box as large as the tile. A polygon is a prism of no height.
  void reset(const Points& points) {
    faces_.clear();
    corners_.clear();
    for (int wall = 0; wall < walls; ++wall) {
      Face face{{}, wall >= 4 && points.flat ? 0 : 0.5 * points.side, {}};
      face.normal[wall / 2] = wall % 2 == 0 ? 1 : -1;
      faces_.push_back(face);
    }
    for (int i = 0; i < 8; ++i) add_corner(i % 2, 2 + i / 2 % 2, 4 + i / 4);
    measure();
  }

  /// The square of the distance from which no point can cut the cell.
  double reach2() const { return reach2_; }

  /// Keeps what is nearer to the origin than to `other`.
  void cut(const Neighbour& other) {
    const Face face{other.offset, other.distance2 / 2, other.edge};
    rim_.clear();
    size_t kept = 0;
    for (const Corner& corner : corners_) {
      if (dot(corner.at, face.normal) <= face.level) {
        corners_[kept++] = corner;
        continue;
      }
      const auto [a, b, c] = corner.faces;
      for (const Ridge& ridge : {Ridge{a, b}, Ridge{a, c}, Ridge{b, c}}) toggle(ridge);
    }
    if (kept == corners_.size()) return;
    corners_.resize(kept);
    faces_.push_back(face);
    for (const auto& [a, b] : rim_) add_corner(a, b, static_cast<int>(faces_.size()) - 1);
    measure();
  }

  /// To the points whose faces are left. Only a tile of a few points has any past the tiles that touch it.
  std::vector<TileEdge> edges() const {
    std::vector<char> left(faces_.size());
    for (const Corner& corner : corners_) {
      for (const int face : corner.faces) left[face] = 1;
    }
    std::vector<TileEdge> found;
    for (size_t face = walls; face < faces_.size(); ++face) {
      const TileEdge& edge = faces_[face].edge;
      const auto is_near = [](int step) { return std::abs(step) <= 1; };
      if (left[face] != 0 && std::all_of(edge.step.begin(), edge.step.end(), is_near)) found.push_back(edge);
    }
    return found;
  }

 private:
  static constexpr int walls = 6;
  /// The plane of the x with dot(x, normal) = level.
  struct Face {
    Vector normal;
    double level;
    TileEdge edge;
  };
  struct Corner {
    Vector at;
    std::array<int, 3> faces;  ///< In rising order.
  };
  using Ridge = std::pair<int, int>;

  /// A ridge that loses both of its corners goes. One that loses one gets a new corner on the cut.
  void toggle(const Ridge& ridge) {
    const auto found = std::find(rim_.begin(), rim_.end(), ridge);
    if (found == rim_.end()) return rim_.push_back(ridge);
    *found = rim_.back();
    rim_.pop_back();
  }

  void add_corner(int i, int j, int k) {
    const Face &a = faces_[i], &b = faces_[j], &c = faces_[k];
    const Vector bc = cross(b.normal, c.normal), ca = cross(c.normal, a.normal),
                 ab = cross(a.normal, b.normal);
    const double scale = 1 / dot(a.normal, bc);
    Corner corner{{}, {i, j, k}};
    for (int axis = 0; axis < 3; ++axis)
      corner.at[axis] = scale * (a.level * bc[axis] + b.level * ca[axis] + c.level * ab[axis]);
    corners_.push_back(corner);
  }

  void measure() {
    reach2_ = 0;
    for (const Corner& corner : corners_) reach2_ = std::max(reach2_, 4 * dot(corner.at, corner.at));
  }

  std::vector<Face> faces_;
  std::vector<Corner> corners_;
  std::vector<Ridge> rim_;
  double reach2_ = 0;
};

std::vector<TileEdge> edges_of(const Points& points, int64_t centre, Cell& cell,
                               std::vector<Neighbour>& near) {
  const auto nearer = [](const Neighbour& a, const Neighbour& b) {
    return std::tie(a.distance2, a.edge.point, a.edge.step) <
           std::tie(b.distance2, b.edge.point, b.edge.step);
  };
  cell.reset(points);
  near.clear();
  points.gather(centre, 0, cell.reach2(), near);
  // Every point of a ring is at least ring - 1 away, and none past two tiles can cut the first box.
  for (int ring = 1; (ring - 1) * (ring - 1) < cell.reach2() && ring <= 2 * points.side; ++ring) {
    points.gather(centre, ring, cell.reach2(), near);
    std::sort(near.begin(), near.end(), nearer);
    for (const Neighbour& other : near) {
      if (other.distance2 < cell.reach2()) cell.cut(other);
    }
    near.clear();
  }
  return cell.edges();
}

}  // namespace

DelaunayTile delaunay_tile(int64_t count, int dimensions, const Random& random) {
  const Points points(count, dimensions, random);
  std::vector<std::vector<TileEdge>> lists(count);
  parallel_pieces(count, 256, [&](int64_t begin, int64_t end) {
    Cell cell;
    std::vector<Neighbour> near;
    for (int64_t point = begin; point < end; ++point) lists[point] = edges_of(points, point, cell, near);
  });
  DelaunayTile tile{{0}, {}};
  for (int64_t point = 0; point < count; ++point) {
    for (const TileEdge& edge : lists[point]) {
      // Rounding could let one cell keep a sliver of a face that the other has lost.
      const auto leads_back = [&](const TileEdge& other) {
        return other.point == point && other.step[0] == -edge.step[0] && other.step[1] == -edge.step[1] &&
               other.step[2] == -edge.step[2];
      };
      if (std::any_of(lists[edge.point].begin(), lists[edge.point].end(), leads_back))
        tile.edges.push_back(edge);
    }
    tile.first.push_back(static_cast<int64_t>(tile.edges.size()));
  }
  return tile;
}

}  // namespace minimove::driver
