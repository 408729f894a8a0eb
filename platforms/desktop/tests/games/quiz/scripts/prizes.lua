return { answer = 1 }
