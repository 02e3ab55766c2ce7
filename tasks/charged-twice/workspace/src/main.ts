import { createShop } from "./web/server.ts";

createShop().listen(3000, () => console.log("http://localhost:3000/buy/quartet"));
