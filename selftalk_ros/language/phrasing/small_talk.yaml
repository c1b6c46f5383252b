# For each act of the tagger: a reply, then examples of what it fits. The first reply is the default.
greeting:
  Hello.: [hello, good morning, hi there]
  Hello, nice to meet you. I'm {name}.: ["i'm anna", my name is ben, nice to meet you, call me jo]
  I'm well, thank you, and keeping my eyes open.: [how are you, "how's it going", are you all right]
  Yes, I'm listening.: [are you there, can you hear me, are you awake]
  Welcome back.: ["i'm home", "i'm back"]
thanks:
  You're welcome.: []
praise:
  Thank you.: []
agreement:
  Good.: []
cancel:
  All right.: []
farewell:
  Goodbye.: [bye, see you later, "i'm off"]
  Good night.: [good night, "i'm going to bed"]
quiet:
  All right. I'll be quiet until you tell me to talk again.: []
fewer:
  All right. I'll only speak up when something happens.: []
resume:
  Gladly.: []
help:
  I can tell you what I see, remember where things were, learn their names, and tell you when something happens.:
    [what can you do, how do i use you, what can i ask you, what are you for]
  I'm {name}, a robot that looks around and wonders aloud.:
    ["what's your name", who are you, what do i call you, what are you, are you a person]
  I keep notes of things and happenings, and I recognise no one.:
    [are you recording me, do you know who i am, can you recognise faces, are you spying on us]
  I look through a camera, and small models tell me what is there. I can be wrong.:
    [how do you work, how do you see, who made you]
banter:
  I'm only a small robot, and better at looking than at chatting.: []
  I don't have likes or feelings, but I never tire of looking around.:
    [do you like it here, "what's your favourite colour", are you bored, are you happy, do you love me]
  Sorry. Tell me when I'm wrong, and I'll learn.: ["you're useless", you are stupid, "you're not very good"]
  I don't know any jokes or songs, I'm afraid.: [tell me a joke, sing a song, say something funny]
  I'm well, thank you, and keeping my eyes open.: [how are you, "how's your day"]
open:
  I can't answer that. I only know what I see and what I have seen.: []
  I can't give advice on food, but I can tell you what I see.:
    [what can i cook with this, what should i have for dinner, is this still good to eat, how long do i boil an egg]
  I can't give advice on health. Please ask a doctor or a pharmacist.:
    [how many tablets should i take, is this medicine safe, what helps a headache]
  I have no taste to go by, so I can't judge that. I can tell you what I see.:
    [does this look good, which one is nicer, what do you think of it, do these colours go together, is it pretty]
  I can't work out how to do that. Ask me whether I have seen a thing that you need.:
    [what could i use to open this, how do i fix it, how do i clean this, what is this used for, where should i put it]
  I have no news or forecasts. I only know what I have seen here.:
    [will it rain tomorrow, "what's the weather like", who won the match, "what's in the news"]
  I can't tell what that costs or is worth.: [how much is it worth, what does this cost, is it expensive]
  I can't judge whether that is safe.: [is this safe, is that dangerous, is it poisonous for cats]
  "It's {now:%H:%M} on {now:%A}, {now.day} {now:%B}.": [what time is it, what day is it, "what's the date today"]
request:
  I can't do that. I only look, remember and talk.: []
  I can't fetch, move or make things. I have no arms.:
    [bring me a glass of water, pick that up, open the door, make me a cup of tea, tidy up the room, pass me the remote]
  I don't drive the robot. I only look and talk.:
    [go to the kitchen, come here, follow me, turn around, get out of the way]
  I can't set reminders or timers. I can tell you when I see something happen.:
    [remind me at seven, set a timer for ten minutes, wake me up tomorrow, remind me to take the bins out]
  I can't play anything or work other devices.:
    [play some music, turn on the lights, switch off the tv, turn the heating up, take a photo]
  I can't make calls, send messages or order things.:
    [call my daughter, send a text to sam, order a pizza, add milk to the shopping list]
  I only remember where things are and what they are called.:
    [remember the wifi password, remember my appointment is on tuesday, make a note of this]
distress:
  I can't call anyone. If you need help, ring your emergency number now, or shout for someone nearby.: []
foreign:
  Sorry, I speak English only.: []
unknown:
  Sorry, I didn't understand that. You can ask me what I see, or where something is.: []
  I see.: ["i'm so tired today", "it's getting late", that looks nice, i love this place, "it's a bit of a mess", "i'm making dinner"]
concern:
  All right. If you do need help, ring your emergency number, as I can't call anyone.: []
introduction:
  I don't learn who people are.: []
stranger:
  I don't know that name. I recognise no people, but you can tell me what a pet or a thing is called.: []
