# From east, west is one hop nearer than north.
version: 1
regions:
  east:
    racks:
      east-1: {hosts: [c1], storage: [east-store]}
      east-2: {hosts: [c2]}
  west:
    racks:
      west-1: {hosts: [c3, c4], storage: [west-store]}
  north:
    racks:
      north-1: {hosts: [c5, c6]}
links:
  - [east, west]
