// The shortest round trip through N points, by annealing with 2-opt moves.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

double param(const char* name, double fallback) {
    const char* value = std::getenv(name);
    return value ? std::atof(value) : fallback;
}

int main() {
    const double start_heat = param("start_heat", 3000), end_heat = param("end_heat", 100);
    const long steps = param("steps", 1000000);

    int n;
    std::cin >> n;
    std::vector<double> x(n), y(n);
    for (int i = 0; i < n; i++) std::cin >> x[i] >> y[i];
    auto distance = [&](int a, int b) { return std::sqrt((x[a] - x[b]) * (x[a] - x[b]) + (y[a] - y[b]) * (y[a] - y[b])); };

    std::vector<int> tour(n);
    std::iota(tour.begin(), tour.end(), 0);
    std::mt19937 random(1);
    std::exponential_distribution<double> slack;
    const double cooling = std::pow(end_heat / start_heat, 1.0 / steps);
    double heat = start_heat;
    long accepted = 0;
    for (long step = 0; step < steps; step++, heat *= cooling) {
        int i = random() % n, j = random() % n;
        if (i > j) std::swap(i, j);
        if (i == j) continue;
        const int a = tour[i], b = tour[i + 1], c = tour[j], d = tour[(j + 1) % n];
        if (distance(a, c) + distance(b, d) - distance(a, b) - distance(c, d) < heat * slack(random)) {
            std::reverse(tour.begin() + i + 1, tour.begin() + j + 1);
            accepted++;
        }
    }

    for (int point : tour) std::cout << point << '\n';
    std::cerr << "accepted = " << accepted << '\n';  // becomes a column
}
