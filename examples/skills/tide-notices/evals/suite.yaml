# The skill never mentions the datum, so `rashomon improve` has something to learn.
checks:
  - {id: datum, type: contains, needles: [chart datum]}

tasks:
  - {id: dover, prompt: "Write the notice for Dover: high water is 6.4 m at 11:20."}
  - {id: calais, prompt: "Write the notice for Calais: low water is 1.1 m at 05:45."}
  - {id: brest, prompt: "Write the notice for Brest: high water is 7.0 m at 16:05."}
  - {id: cork, prompt: "Write the notice for Cork: low water is 0.6 m at 23:10."}
  - {id: leith, prompt: "Write the notice for Leith: high water is 5.3 m at 02:55."}
  - {id: ostend, prompt: "Write the notice for Ostend: low water is 0.4 m at 19:30."}
