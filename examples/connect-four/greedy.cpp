// Wins if it can, blocks if it must, and otherwise plays nearest the centre.
#include <iostream>
#include <string>

std::string board[7];

int run(int x, int y, int across, int up, char disc) {
    x += across, y += up;
    bool same = 0 <= x && x < 7 && 0 <= y && y < 6 && board[x][y] == disc;
    return same ? 1 + run(x, y, across, up, disc) : 0;
}

bool wins(int x, int y, char disc) {
    const int ways[4][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    for (auto [across, up] : ways)
        if (run(x, y, across, up, disc) + run(x, y, -across, -up, disc) >= 3) return true;
    return false;
}

int main() {
    while (true) {
        for (auto& column : board)
            if (!(std::cin >> column)) return 0;
        int best = 0, most = -1;
        for (int x : {3, 2, 4, 1, 5, 0, 6}) {
            int y = board[x].find('.');
            int worth = y < 0 ? -1 : wins(x, y, 'x') ? 2 : wins(x, y, 'o');
            if (worth > most) best = x, most = worth;
        }
        std::cout << best << std::endl;
    }
}
