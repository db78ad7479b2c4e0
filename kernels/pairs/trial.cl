// Tries a unit of pairs.cl, and shows its ceiling. Every team holds the first HELD of the 64 vectors, and meets all of them
// `turns` times. Each held vector's scores are added to its entry in `sums`, so no result can be left out or misplaced.

WORKER void add_scores(global const uint* vectors, uint turns, global uint* sums, uint member) {
  Held held;
  Lanes own[ROWS];
  EACH (int row = 0; row < ROWS; ++row) {
    own[row].all = 0;
    for (int lane = 0; lane < LANES; ++lane) {
      uint piece[PIECE];
      load_piece(piece, vectors + held_place(member, row, lane) * UINTS, member);
      hold(&held, row, lane, piece);
    }
  }
  for (uint step = 0; step < 64 * turns; step += STEP) {
    Others others;
    EACH (int i = 0; i < OTHERS; ++i) load_piece(others.word[i], vectors + (step % 64 + other_place(member, i)) * UINTS, member);
    Meeting meeting;
    meet(&held, &others, &meeting);
    EACH (int row = 0; row < ROWS; ++row) own[row].all += meeting.score[row][0] + meeting.score[row][1];
  }
  EACH (int row = 0; row < ROWS; ++row) {
    EACH (int lane = 0; lane < LANES; ++lane) atomic_add(sums + held_place(member, row, lane), own[row].lane[lane]);
  }
}

kernel void try_unit(global const uint* vectors, uint turns, global uint* sums) {
  add_scores(vectors, turns, sums, get_global_id(0) % TEAM);
}
